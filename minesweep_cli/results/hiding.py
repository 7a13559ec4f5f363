"""`--hide-boards`: a game without its mines, its seeds, any path, and the bot's own words."""

import re

from minesweep_cli.game.record import GameRecord

# A frame of a traceback in Python, Java or .NET. The lines between them may hold whatever the bot saw.
_FRAME = re.compile(r'^ +(File ".*", line \d+,? in \S+|at [\w.$/<>`+]+ ?\(.*\).*)$', re.MULTILINE)
_FOLDERS = re.compile(r'(?<=File ")[^"\n]*[\\/]|(?<![\w.])(?:[A-Za-z]:)?[\\/](?:[^\s\\/"\']+[\\/])+')
_OUR_OWN_WORDS = ("the process ", "wrote ", "MemoryError: out of memory; use less", "used up the course's")


def without_its_board(game: GameRecord) -> GameRecord:
    """A fault keeps its kind and its frames. A message of the bot's could spell out the board."""
    reason = game.reason
    if game.outcome == "bad_move":
        reason = "its answer was no move"
    elif game.outcome == "stalled":
        reason = reason.partition(";")[0]
    elif game.outcome == "crash" and not reason.startswith(_OUR_OWN_WORDS):
        reason = re.split(r"[:\s]", reason)[0][:60]
    frames = [_FOLDERS.sub("", found[0]) for found in _FRAME.finditer(game.detail)]
    return game._replace(detail="\n".join([reason, *frames]), output="", mines=b"", played=b"", start=None, opened=b"")


def without_paths(load_error: str) -> str:
    """A controller that did not load has seen no board, so its error may stay."""
    return _FOLDERS.sub("", load_error.partition("\nIts last output:")[0])
