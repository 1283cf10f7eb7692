"""Exact typed values, words, and sentence templates. Nothing here parses a sentence."""
