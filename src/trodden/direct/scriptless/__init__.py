"""Runs a tasklet on the pages as the server sends them, with no script and no browser."""
