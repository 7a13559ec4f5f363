"""`minesweep compare`: a candidate against a baseline."""

import sys
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from minesweep_cli.cli.main import GATE_FAILED, INTERRUPTED, tell
from minesweep_cli.cli.options import Number, complete_controller, format_option, min_win_rate_option, playing
from minesweep_cli.errors import InputError
from minesweep_cli.reports.formats import FORMATS, report_format
from minesweep_cli.text import flag

if TYPE_CHECKING:
    from minesweep_cli.results.comparison import Compared


@click.command()
@click.argument("baseline", shell_complete=complete_controller)
@click.argument("candidate", shell_complete=complete_controller)
@click.option("--sequential", is_flag=True, help="Stop as soon as the evidence suffices; --games is the cap.")
@click.option(
    "--margin",
    type=Number(0.0001, 0.5),
    metavar="RATE",
    help="The smallest change in win rate that --sequential must find.  [default: 0.02]",
)
@click.option(
    "--max-slowdown",
    type=Number(0, min_open=True),
    metavar="FACTOR",
    help="Fail past this multiple of the baseline's time, such as 1.5.",
)
@click.option(
    "--controller", "names", multiple=True, metavar="NAME", help="Whom to take from results files: once, or for each."
)
@playing
@format_option(*FORMATS)
@min_win_rate_option
def compare(
    baseline: str,
    candidate: str,
    sequential: bool,
    margin: float | None,
    max_slowdown: float | None,
    names: tuple[str, ...],
    format_name: str,
    min_win_rate: float | None,
    **given: Any,
) -> None:
    """Tell whether CANDIDATE wins more than BASELINE.

    Give two controllers, or two results files. The status is 1 only if the candidate is significantly worse, or fails a
    gate that you set.

    \b
    Example:
      minesweep compare old mybot --layouts beginner --games 5000 --sequential
    """
    from minesweep_cli.reports.wording import below_gate
    from minesweep_cli.results.comparison import Comparison
    from minesweep_cli.stats.sequential import DEFAULT_MARGIN

    if margin and not sequential:
        raise InputError("--margin belongs to the sequential test; add --sequential")
    margin = margin or (DEFAULT_MARGIN if sequential else None)
    with ExitStack() as stack:
        interrupted = False
        if any(map(_is_results, (baseline, candidate))):
            both = _stored((baseline, candidate), names, given, stack)
        elif names:
            raise InputError("--controller chooses within results files; give the two controllers as arguments")
        else:
            both, interrupted = _played((baseline, candidate), given | {"margin": margin}, stack)
        result = Comparison(both[0], both[1], margin=margin, max_slowdown=max_slowdown, min_win_rate=min_win_rate)
        if result.paired.layouts:
            report_format(format_name).comparison(result, sys.stdout)
        elif not interrupted:
            raise InputError(f"{baseline} and {candidate} have no finished layout in common; play them first")
    if interrupted:
        click.get_current_context().exit(INTERRUPTED)
    if failure := below_gate(result.candidate.name, result.scores[1], min_win_rate):
        tell(failure)
    if not result.passed:
        click.get_current_context().exit(GATE_FAILED)


def _is_results(source: str) -> bool:
    from minesweep_cli.results.schema import is_sqlite

    return is_sqlite(Path(source)) or source.lower().endswith((".db", ".sqlite", ".sqlite3"))


def _stored(
    sources: tuple[str, str], names: tuple[str, ...], given: dict[str, Any], stack: ExitStack
) -> list["Compared"]:
    from minesweep_cli.results.comparison import Compared
    from minesweep_cli.results.store import Store

    if not all(_is_results(source) or Path(source).is_file() for source in sources):
        raise InputError(f"{' and '.join(sources)}: give two controllers, or two results files that exist")
    if option := next((name for name, value in given.items() if value not in (None, False, ())), None):
        raise InputError(f"{flag(option)} is for playing, and results files are played already; leave it out")
    if len(names) > 2:
        raise InputError("--controller is given more than twice; give the baseline's name, then the candidate's")
    both = []
    for source, name in zip(sources, [*names, *names, None, None], strict=False):
        store = stack.enter_context(closing(Store.open(Path(source))))
        number = store.controller_named(name)
        both.append(Compared(store, number, store.setup.controllers[number].name))
    if both[0].name == both[1].name:
        both = [each._replace(name=f"{each.name} in {each.store.path}") for each in both]
    first, second = (each.store.setup.settings for each in both)
    if unlike := [flag(name) for name in first if first[name] != second.get(name)]:
        tell(f"The two runs differ in {', '.join(unlike)}, which may be what this compares.")
    return both


def _played(sources: tuple[str, str], given: dict[str, Any], stack: ExitStack) -> tuple[list["Compared"], bool]:
    from minesweep_cli.cli.playing import play
    from minesweep_cli.cli.printing import print_faults
    from minesweep_cli.controllers.finding import find_each
    from minesweep_cli.results.comparison import Compared

    results, interrupted = play(find_each(sources), given, stack, all_must_load=True, keep_games=True)
    assert results.store
    print_faults(results)
    return [Compared(results.store, n, each.name) for n, each in enumerate(results.setup.controllers)], interrupted
