"""Benchmark suites: their files, and grading runs against them with no browser."""
