"""Turns a trace, or a tasklet of format 1, into a program; and a program into a script."""
