"""The two ways in which a command fails. A controller's fault is neither of them: it is a lost game."""


class InputError(Exception):
    """The user gave something wrong. The message says where, what, and how to mend it."""


class RunnerError(Exception):
    """The runner itself failed, so the run stops and nobody is scored for it."""
