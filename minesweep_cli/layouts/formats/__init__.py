"""Boards in other programs' formats, one to a file. A run on YAML imports none of this."""

BOARD_FORMATS = ("yaml", "mbf", "hex", "world", "mine", "grid", "kata")  # the values of --board-format
