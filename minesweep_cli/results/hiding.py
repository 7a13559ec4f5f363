"""Hides the boards: it takes from a game its mines, its moves, any path, and all that the controller wrote."""

import re

from minesweep_cli.game.exceptions import standard_exception
from minesweep_cli.game.record import GameRecord

_FOLDERS = re.compile(r'(?<=File ")[^"\n]*[\\/]|(?<![\w.])(?:[A-Za-z]:)?[\\/](?:[^\s\\/"\']+[\\/])+')
# These are shown in place of a reason that may quote the controller.
_PLAIN_REASONS = {"bad_move": "its answer was no move", "stalled": "it made too many moves that led nowhere"}


def without_its_board(game: GameRecord) -> GameRecord:
    detail = ""
    if game.detail:
        detail = "\n  ".join([_safe_reason(game), *game.frames.splitlines()])
    return game._replace(detail=detail, output="", mines=b"", played=b"", start=None, opened=b"")


def _safe_reason(game: GameRecord) -> str:
    if game.our_words or game.exception:
        return game.our_words or game.exception
    # Both fields are empty if the referee had nothing safe to say, or if the game was stored before version 3.
    if game.outcome == "timeout":  # A controller cannot claim a timeout, so its first line is always the referee's.
        return game.reason
    if game.outcome == "crash" and (exception := standard_exception(game.reason)):
        return exception
    return _PLAIN_REASONS.get(game.outcome, "an error of its own, whose words are hidden")


def without_paths(load_error: str) -> str:
    """A controller that did not load has seen no board, so its error may stay."""
    return _FOLDERS.sub("", load_error.partition("\nIts last output:")[0])
