"""Boards in other programs' formats, one to a file. A run on YAML imports none of this."""
