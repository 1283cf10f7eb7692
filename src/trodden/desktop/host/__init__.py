"""The process that starts one instance of a program, reads it and works it.

It is a process of its own, as each instance has its own display and buses, and as a call to a
program that hangs never returns.
"""
