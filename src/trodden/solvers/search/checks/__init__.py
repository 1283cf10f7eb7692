"""Pure: what counts as a write, what may pass, and what proves that it worked."""
