"""This package holds all of our code that runs in a worker, which is the process that holds one controller.

It uses the standard library alone, and it never sees the mines.
"""
