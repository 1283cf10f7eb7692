"""Episodes, and the solvers that learn from their reward."""
