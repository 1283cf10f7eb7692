"""The ways of finding how to do a task. Each ends in a program, which the runtime carries out."""
