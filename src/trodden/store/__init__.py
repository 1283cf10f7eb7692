"""What is kept between runs, in SQLite: tasklets, each site's graph, plans that await approval, and
the write log.
"""
