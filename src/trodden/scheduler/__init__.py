"""One run from start to end: the order of the tiers, the time budget, and what is stored and
reported.
"""
