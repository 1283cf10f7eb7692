"""The public Python API, whose names `trodden.__all__` lists.

The command line is a thin front for it.
"""
