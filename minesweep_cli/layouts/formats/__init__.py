"""Reads boards in other programs' formats, with one module for each. YAML files need none of these modules."""

# These are the values that --board-format accepts.
BOARD_FORMATS = ("yaml", "mbf", "hex", "world", "sjtu", "mine", "grid", "kata")
