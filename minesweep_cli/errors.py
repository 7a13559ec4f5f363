"""Defines the two errors with which a command fails. A controller's fault raises neither, and only loses a game."""


class InputError(Exception):
    """Raised when the user's input is wrong. The message says where the mistake is, what it is, and how to mend it."""


class RunnerError(Exception):
    """Raised when minesweep itself fails. The run stops, and the failure does not count against any controller."""
