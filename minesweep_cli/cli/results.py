"""`minesweep report`, `merge`, `explain` and `replay`: the commands that read results files."""

import re
import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from minesweep_cli.cli.main import tell
from minesweep_cli.cli.options import RESULTS_FILE, format_option, ignore_env_option, reporting
from minesweep_cli.errors import InputError
from minesweep_cli.game.record import GameRecord
from minesweep_cli.text import count

if TYPE_CHECKING:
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


@click.command()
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
        results = chosen.applied_to(load(store, history=chosen.history or is_earlier))
        results = results if number is None else results.only(number)
        if each:
            chosen.write_each(results, each)
        else:
            chosen.print(results)
    apply_gate(results)


@click.command()
@click.argument("files", nargs=-1, required=True, type=RESULTS_FILE, metavar="FILE...")
@click.option("--out", required=True, type=RESULTS_FILE, metavar="FILE", help="The results file to write.")
@click.option("--overwrite", is_flag=True, help="Replace --out if it exists.")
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
    for state, shards in (("missing", merged.missing), ("unfinished", merged.unfinished)):
        if shards:
            tell(f"Warning: {state} shards: {', '.join(shards)}. Merge them in later, or --resume without --shard.")


@click.command()
@click.argument("file", type=RESULTS_FILE)
@click.option("--controller", "-c", metavar="NAME", help="Only this one.")
@format_option("table", "json")
def explain(file: Path, controller: str | None, format_name: str) -> None:
    """Judge each stored loss: a blunder, or a risky or forced guess.

    \b
    Example:
      minesweep run --controller mybot --out mybot.db
      minesweep explain mybot.db
    """
    from minesweep_cli.analysis.losses import Explanation
    from minesweep_cli.reports.formats import json
    from minesweep_cli.reports.terminal.explain import write_table
    from minesweep_cli.results.store import Store

    with closing(Store.open(file)) as store:
        numbers = [store.controller_named(controller)] if controller else store.setup.current
        explanations = [Explanation(store, number) for number in numbers]
        if format_name == "json":
            json.explanations(explanations, sys.stdout)
        else:
            write_table(explanations, file, sys.stdout)


@click.command()
@click.argument("file", type=RESULTS_FILE)
@click.option("--controller", "-c", metavar="NAME", help="Needed if the file has several.")
@click.option("--layout", metavar="NAME", help="Or #POSITION.  [default: the first lost]")
@click.option("--repeat", type=click.IntRange(1, 10**6), metavar="N", help="Which of the layout's repeats.")
@click.option("--probabilities", "-p", is_flag=True, help="Show the true chances of a mine.")
@click.option("--verbose", "-v", is_flag=True, help="Show what the controller printed.")
def replay(
    file: Path, controller: str | None, layout: str | None, repeat: int | None, probabilities: bool, verbose: bool
) -> None:
    """Step through a stored game. Piped, print its moves and its last board.

    \b
    Example:
      minesweep replay mybot.db --controller mybot --layout '#17'
    """
    from minesweep_cli.reports.terminal.replay import Replay
    from minesweep_cli.results.store import Store, reading

    with closing(Store.open(file)) as store:
        number = store.controller_named(controller)
        record = _find(store, number, layout, repeat)
        with reading(file):
            shown = Replay(store.setup.controllers[number].label, record, sys.stdout)
    if sys.stdout.isatty() and sys.stdin.isatty():
        _step_through(shown, record.moves, probabilities)
        click.echo()
    else:
        shown.write_whole(probabilities)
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


def _step_through(shown: "Replay", last: int, probabilities: bool) -> None:
    moves = 0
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
