"""This package has one module for each interface that a Python controller may be written for.

Each such module has a class `Adapter`, which is made from the controller's path and parameters, and has the methods of
`loading.Adapter`. `course.py` holds what the adapters for university courses share.
"""
