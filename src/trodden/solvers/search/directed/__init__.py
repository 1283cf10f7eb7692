"""Follows step-by-step directions, in which the user names each control."""
