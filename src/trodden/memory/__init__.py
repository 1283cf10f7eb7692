"""What is kept between runs, in SQLite: tasklets, plans that await approval, and the write log."""
