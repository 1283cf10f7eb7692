"""One tasklet for each row of a file: reading and checking the rows, running them on a pool, and
the results.
"""
