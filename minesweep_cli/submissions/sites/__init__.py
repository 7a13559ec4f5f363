"""Reads the names that each course site gives to the files of a download.

Each site's module has two functions. `recognised` returns the items at the top of a download that have the site's form
of name. `submissions` takes those items, and returns what each person handed in.
"""
