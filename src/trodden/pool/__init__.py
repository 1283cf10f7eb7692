"""Spreads work over this process or a Ray cluster, behind one interface."""
