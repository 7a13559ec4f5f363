"""Defines the callbacks through which slow work on stored games reports its progress."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

# The work calls this with the number of further games that it has finished.
Advance = Callable[[int], None]
# The work calls this as it begins, with the number of its games and a label such as "games judged".
Track = Callable[[int, str], AbstractContextManager[Advance]]


def untracked(games: int, label: str) -> AbstractContextManager[Advance]:
    """Ignore all progress."""
    return nullcontext(lambda _: None)
