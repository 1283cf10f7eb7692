"""What an exported script has in place of trodden's runtime.

`trodden export` copies the definitions that a tasklet needs into one file, beside the helpers. So
their names are unique among all of these modules, and they use nothing else of trodden.
"""
