"""Compares what a run saw before and after a commit, for faults that its check does not look for.

A page differs between two loads for many good reasons. So each rule names one kind of bad save,
and keeps silent where it cannot see.
"""
