"""Defines the two errors with which a command fails. A controller's fault raises neither, and only loses a game."""


class InputError(Exception):
    """The user gave something wrong. The message says where, what, and how to mend it."""


class RunnerError(Exception):
    """The runner itself failed, so the run stops and nobody is scored for it."""
