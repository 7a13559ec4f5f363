"""Defines `minesweep replay`, which shows one game of a results file move by move."""

import re
import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from minesweep_cli.cli.main import tell
from minesweep_cli.cli.options import RESULTS_FILE, format_option
from minesweep_cli.errors import InputError
from minesweep_cli.game.record import GameRecord
from minesweep_cli.text import count

if TYPE_CHECKING:
    from minesweep_cli.reports.terminal.replay import Replay
    from minesweep_cli.results.store import Store

# An arrow key, Home and End each arrive as an escape sequence, which differs between terminals, or on Windows as a
# pair of codes. This matches one key press of either kind, or else a single character.
_KEY = re.compile(r"\x1b[\[O][\d;]*.|\xe0.|.", re.DOTALL)
_NEXT_KEYS = ("n", " ", "\r", "\n", "\x1b[C", "\x1bOC", "\xe0M")
_BACK_KEYS = ("b", "\x7f", "\x1b[D", "\x1bOD", "\xe0K")
_START_KEYS = ("s", "\x1b[H", "\x1bOH", "\x1b[1~", "\xe0G")
_END_KEYS = ("e", "\x1b[F", "\x1bOF", "\x1b[4~", "\xe0O")
_QUIT_KEYS = ("q", "Q", "\x1b")


@click.command()
@click.argument("file", type=RESULTS_FILE)
@click.option("--controller", "-c", metavar="NAME", help="The controller, if the file has several.")
@click.option("--layout", metavar="NAME", help="The layout, or #N for the Nth.  [default: the first lost]")
@click.option("--repeat", type=click.IntRange(1, 10**6), metavar="N", help="Show the Nth game on that layout.")
@click.option("--move", type=click.IntRange(min=0), metavar="N", help="Begin just before move N.")
@click.option("--probabilities", "-p", is_flag=True, help="Show the true chances of a mine.")
@click.option("--verbose", "-v", is_flag=True, help="Show what the controller printed.")
@format_option("table", "json", "position")
def replay(
    file: Path,
    controller: str | None,
    layout: str | None,
    repeat: int | None,
    move: int | None,
    probabilities: bool,
    verbose: bool,
    format_name: str,
) -> None:
    """Step through a stored game.

    If the output is piped, it prints all the moves and the last board.

    `--format position` prints the board before --move, or before the last move, as `analyze` reads it.

    \b
    Example:
      minesweep replay mybot.db --controller mybot --layout '#17'
      minesweep replay mybot.db --move 9 --format position | minesweep analyze -
    """
    from minesweep_cli.game.rules import game_after
    from minesweep_cli.layouts.positions import position_text
    from minesweep_cli.reports import solver_json
    from minesweep_cli.reports.terminal.replay import Replay
    from minesweep_cli.results.store import Store, reading

    with closing(Store.open(file)) as store:
        number = store.controller_named(controller)
        record = _find_game(store, number, layout, repeat)
        name = store.setup.controllers[number].label
        with reading(file):
            shown = Replay(name, record, sys.stdout)
    if move is not None:
        move = max(1, move)
        if move > record.moves + 1:
            raise InputError(f"--move {move}: this game has {count(record.moves, 'move')}; give one of those")
    if format_name == "json":
        solver_json.replay(name, record, move or 1, sys.stdout)
    elif format_name == "position":
        game = game_after(record, (move or record.deciding_move) - 1)
        sys.stdout.write(position_text(game.view(), len(game.mines)))
    elif sys.stdout.isatty() and sys.stdin.isatty():
        _step_through(shown, (move or 1) - 1, record.moves, probabilities)
        click.echo()
    else:
        shown.write_whole(probabilities, move)
    sys.stdout.flush()
    _, _, traceback = record.detail.partition("\n")
    if traceback:
        tell(traceback)
    if verbose and record.output:
        tell(record.output)


def _find_game(store: "Store", controller: int, layout_name: str | None, repeat: int | None) -> GameRecord:
    """Return the game that `--layout` and `--repeat` select. If several games fit, prefer the first lost one."""
    index = None if layout_name is None else store.layout_named(layout_name)
    condition = "1" if index is None else "position = :index"  # In SQL, "1" is always true.
    if repeat:
        condition += " AND repeat = :wanted_repeat"
    for query in (f"{condition} AND outcome != 'won'", condition):
        if record := store.first(controller, query, index=index, wanted_repeat=repeat):
            return record
    wanted = ""
    if layout_name:
        wanted += f' on layout "{layout_name}"'
    if repeat:
        wanted += f" in repeat {repeat}"
    raise InputError(f"{store.path}: holds no game of that controller{wanted}; `report --per-game` lists its games")


def _step_through(shown: "Replay", moves_played: int, move_count: int, probabilities: bool) -> None:
    """Draw the board after `moves_played` moves, and redraw it for each key until the user quits."""
    while True:
        click.clear()
        shown.write_step(moves_played, probabilities)
        click.echo("→ next  ← back  s start  e end  p probabilities  q quit", nl=False)
        try:
            keys = _KEY.findall(click.getchar())  # A key that is held down can send several presses at once.
        except EOFError:
            return
        if not keys:  # The input has ended.
            return
        for key in keys:
            if key in _QUIT_KEYS:
                return
            if key == "p":
                probabilities = not probabilities
            elif key in _NEXT_KEYS:
                moves_played = min(moves_played + 1, move_count)
            elif key in _BACK_KEYS:
                moves_played = max(moves_played - 1, 0)
            elif key in _START_KEYS:
                moves_played = 0
            elif key in _END_KEYS:
                moves_played = move_count
