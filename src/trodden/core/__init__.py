"""Frozen data, errors, and the protocols that upper layers pass down."""
