"""`minesweep report`, `merge`, `explain` and `replay`: the commands that read results files."""

import re
import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from minesweep_cli.cli.main import tell
from minesweep_cli.cli.options import RESULTS_FILE, Grouped, format_option, ignore_env_option, reporting
from minesweep_cli.errors import InputError
from minesweep_cli.game.record import GameRecord
from minesweep_cli.text import command_line, count

if TYPE_CHECKING:
    from minesweep_cli.analysis.losses import Explanation
    from minesweep_cli.cli.progress import Bar
    from minesweep_cli.reports.terminal.replay import Replay
    from minesweep_cli.results.store import Store

_KEY = re.compile(r"\x1b[\[O][\d;]*.|\xe0.|.", re.DOTALL)
_ALL = 10**9
# Arrow keys come as one of two escape sequences, or as a pair of codes on Windows.
_STEPS = {
    **dict.fromkeys(("n", " ", "\r", "\n", "\x1b[C", "\x1bOC", "\xe0M"), 1),
    **dict.fromkeys(("b", "\x7f", "\x1b[D", "\x1bOD", "\xe0K"), -1),
    **dict.fromkeys(("s", "\x1b[H", "\x1bOH", "\x1b[1~", "\xe0G"), -_ALL),
    **dict.fromkeys(("e", "\x1b[F", "\x1bOF", "\x1b[4~", "\xe0O"), _ALL),
}


@click.command(cls=Grouped)
@click.argument("file", type=RESULTS_FILE)
@click.option("--controller", "-c", metavar="NAME", help="Show this one alone, with its tracebacks.")
@click.option("--each", type=RESULTS_FILE, metavar="FOLDER", help="Write that for everyone, a file each.")
@reporting
def report(file: Path, controller: str | None, each: Path | None, **given: Any) -> None:
    """Show the leaderboard of a results file, finished or not.

    \b
    Example:
      minesweep report finals.db --format html > finals.html
    """
    from minesweep_cli.cli.printing import Reporting, apply_gate
    from minesweep_cli.results.leaderboard import load
    from minesweep_cli.results.store import Store

    chosen = Reporting.taken_from(given)
    if controller and each:
        raise InputError("--controller is for one and --each for everyone; give one of them")
    with closing(Store.open(file)) as store:
        number = store.controller_named(controller) if controller else None
        is_earlier = number is not None and number not in store.setup.current
        results = load(store, history=chosen.history or is_earlier)
        results = chosen.applied_to(results, only=number, for_each=bool(each))
        if chosen.format_name == "gradescope" and store.setup.secrecy == "public":
            tell("Warning: these games were played on public boards; for marks, play them anew with --seed random.")
        if each:
            chosen.write_each(results, each)
        else:
            chosen.print(results)
    apply_gate(results)


@click.command()
@click.argument("files", nargs=-1, required=True, type=RESULTS_FILE, metavar="FILE...")
@click.option("--out", required=True, type=RESULTS_FILE, metavar="FILE", help="The results file to write.")
@click.option("--overwrite", is_flag=True, help="Replace --out if it is a results file.")
@ignore_env_option
def merge(files: tuple[Path, ...], out: Path, overwrite: bool, ignore_env: tuple[str, ...]) -> None:
    """Join the results of a run's shards, and name missing ones.

    \b
    Example:
      minesweep merge shard-1.db shard-2.db --out all.db
    """
    from minesweep_cli.results import merging

    merged = merging.merge(files, out, overwrite=overwrite, ignore_env=ignore_env)
    tell(f"Wrote {count(merged.games, 'game')} to {out}.")
    for name in merged.left_out:
        tell(f"{name} carries state from game to game, so its games that shared a process are left out.")
    for state, shards in (("missing", merged.missing), ("unfinished", merged.unfinished)):
        if shards:
            tell(f"Warning: {state} shards: {', '.join(shards)}. Merge them in later, or --resume without --shard.")


@click.command()
@click.argument("file", type=RESULTS_FILE)
@click.option("--controller", "-c", metavar="NAME", help="Only this one.")
@format_option("table", "json", "layouts")
def explain(file: Path, controller: str | None, format_name: str) -> None:
    """Judge each stored loss, and find every blunder.

    The format `layouts` is a suite that begins just before each blunder.

    \b
    Example:
      minesweep explain mybot.db
      minesweep explain mybot.db --format layouts > blunders.yaml
      minesweep run mybot --layouts blunders.yaml --max-blunders 0
    """
    from minesweep_cli.analysis.losses import Explanation
    from minesweep_cli.cli.progress import Bar
    from minesweep_cli.reports import solver_json
    from minesweep_cli.reports.terminal.explain import Lessons, write_table
    from minesweep_cli.results.store import Store

    with closing(Store.open(file)) as store, closing(Bar()) as bar:
        numbers = [store.controller_named(controller)] if controller else store.setup.current
        explanations = [Explanation(store, number, bar.advance) for number in numbers]
        if format_name == "json":
            return solver_json.explanations(explanations, sys.stdout)
        bar.start(sum(map(store.count_games().__getitem__, numbers)), what="games judged")
        if format_name == "layouts":
            return _print_blunder_suite(explanations, file, bar)
        lessons = list(map(Lessons, explanations))
    return write_table(lessons, file, sys.stdout)


def _print_blunder_suite(explanations: list["Explanation"], file: Path, bar: "Bar") -> None:
    from minesweep_cli.analysis.blunders import Blunder, as_layouts
    from minesweep_cli.layouts.writing import fitting_yaml

    findings = (finding for each in explanations for finding in each.findings())
    blunders = (finding for finding in findings if isinstance(finding, Blunder))
    layouts, left_out = as_layouts(blunders, name_controllers=len(explanations) > 1)
    bar.close()
    command = command_line(["minesweep", "explain", str(file), "--format", "layouts"])
    text, written = fitting_yaml(layouts, "blunders", [command])
    sys.stdout.write(text if layouts else text.rstrip() + " []\n")
    if not layouts:
        tell("There are no blunders in mid-play, so this suite is empty.")
    if left_out := left_out + len(layouts) - written:
        tell(f"These are the {written:,} plainest positions; {left_out:,} more are left out.")


@click.command()
@click.argument("file", type=RESULTS_FILE)
@click.option("--controller", "-c", metavar="NAME", help="Needed if the file has several.")
@click.option("--layout", metavar="NAME", help="Or #POSITION.  [default: the first lost]")
@click.option("--repeat", type=click.IntRange(1, 10**6), metavar="N", help="Which of the layout's repeats.")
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
    """Step through a stored game. Piped, print its moves and its last board.

    The format `position` is for `analyze`: the board before --move, or else before the move that ended the game.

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
        record = _find(store, number, layout, repeat)
        name = store.setup.controllers[number].label
        with reading(file):
            shown = Replay(name, record, sys.stdout)
    if move is not None and (move := max(1, move)) > record.moves + 1:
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
    for text in filter(None, (record.detail.partition("\n")[2], record.output if verbose else "")):
        tell(text)


def _find(store: "Store", number: int, layout: str | None, repeat: int | None) -> GameRecord:
    """Where the options leave a choice, the first loss."""
    keys = ("'#' || (position + 1)", "layout", "suite || '/' || layout")
    for condition in ["1"] if layout is None else [f"{key} = :layout" for key in keys]:
        for lost in ("outcome != 'won'", "1"):
            query = f"{condition} AND {lost} AND :wanted IN (0, repeat)"
            if record := store.first(number, query, layout=layout, wanted=repeat or 0):
                return record
    wanted = "".join([f' on layout "{layout}"' if layout else "", f" in repeat {repeat}" if repeat else ""])
    raise InputError(
        f"{store.path}: holds no game of that controller{wanted}; give a layout's name, or its position as '#3'"
    )


def _step_through(shown: "Replay", moves: int, last: int, probabilities: bool) -> None:
    while True:
        click.clear()
        shown.write_step(moves, probabilities)
        click.echo("→ next  ← back  s start  e end  p probabilities  q quit", nl=False)
        try:
            keys = _KEY.findall(click.getchar())  # a held key can send several at once
        except EOFError:
            return
        for key in keys or ["q"]:
            if key in ("q", "Q", "\x1b"):
                return
            probabilities ^= key == "p"
            moves = max(0, min(last, moves + _STEPS.get(key, 0)))
