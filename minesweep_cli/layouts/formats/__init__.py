"""Reads boards in other programs' formats, with a module for each format. A run on YAML files imports none of those."""

# These are the values that --board-format accepts.
BOARD_FORMATS = ("yaml", "mbf", "hex", "world", "mine", "grid", "kata")
