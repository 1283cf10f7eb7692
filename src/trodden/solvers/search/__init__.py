"""Finds a task with no language model, by reading the sentence against each page and accounting for
its words.
"""
