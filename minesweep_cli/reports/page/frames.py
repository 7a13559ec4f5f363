"""A game as what each move changed, so that the page's script needs no rules."""

import json
from collections.abc import Iterable

from minesweep_cli.game.geometry import window
from minesweep_cli.game.packing import unpack
from minesweep_cli.game.record import GameRecord
from minesweep_cli.game.replay import game_after

MAX_SIDE = 50


def frames(record: GameRecord) -> str:
    """JSON of numbers only, so nothing in it can end its element.

    A large board is cut to a window around the last move, and the moves that leave the window as it was are
    dropped. A step is a move's number, the move, then its changes; step 0 is the start. Moves are packed by
    their place on the board, changes and mines by their place in the window.
    """
    game, played = game_after(record, 0), unpack(record.played)
    y, x = divmod(played[-1] >> 1 if played else record.start or 0, record.cols)
    ys, xs = window(record.rows, y, MAX_SIDE), window(record.cols, x, MAX_SIDE)
    places = {cell: place for place, cell in enumerate(y * record.cols + x for y in ys for x in xs)}

    def seen(changes: Iterable[int]) -> list[int]:
        return [places[change >> 4] << 4 | change & 15 for change in changes if change >> 4 in places]

    steps = [[0, -1 if record.start is None else record.start << 1, *seen(game.changes)]]
    for number, move in enumerate(played, 1):
        game.play((move,))
        if (changes := seen(game.changes)) or number == len(played):
            steps.append([number, move, *changes])
    fields = {
        "size": [record.rows, record.cols],
        "window": [ys.start, xs.start, len(ys), len(xs)],
        "mines": [places[mine] for mine in game.mines if mine in places],
        "hit": game.outcome == "mine",
        "steps": steps,
    }
    return json.dumps(fields, separators=(",", ":"))
