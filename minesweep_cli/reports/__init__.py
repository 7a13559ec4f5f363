"""Writes results for people and for programs to read.

Names and error messages come from strangers' controllers and layout files. Every format escapes them, so that they
cannot act as markup, formulas or terminal codes.
"""
