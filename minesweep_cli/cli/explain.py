"""Defines `minesweep explain`, which judges the losses, blunders and guesses in a results file."""

import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from minesweep_cli.cli.main import tell
from minesweep_cli.cli.options import RESULTS_FILE, format_option, table_option
from minesweep_cli.errors import InputError
from minesweep_cli.options import Options, only_given

if TYPE_CHECKING:
    from minesweep_cli.analysis.losses import Explanation
    from minesweep_cli.cli.progress import Bar
    from minesweep_cli.verdicts.coaching import Coaching


@click.command()
@click.argument("file", type=RESULTS_FILE)
@click.option("--controller", "-c", metavar="NAME", help="Explain only this controller.")
@click.option("--layout", metavar="NAME", help="Explain only this layout, or #N for the Nth.")
@click.option("--against", metavar="CONTROLLER", help="Show what each kind of guess costs against champion or exact.")
@table_option("jobs")
@table_option("hide_boards")
@table_option("show_boards")
@format_option("table", "json", "layouts", "html")
def explain(
    file: Path, controller: str | None, layout: str | None, against: str | None, format_name: str, **given: Any
) -> None:
    """Say why the games in a results file were lost.

    `--format layouts` prints a suite of the positions in which the controller blundered. `--format html` needs
    --against.

    \b
    Example:
      minesweep explain mybot.db
      minesweep explain mybot.db --against champion
      minesweep explain mybot.db --format layouts > blunders.yaml
      minesweep run mybot --layouts blunders.yaml --max-blunders 0
    """
    from minesweep_cli.analysis.losses import Explanation
    from minesweep_cli.cli.progress import Bar, track
    from minesweep_cli.reports import solver_json
    from minesweep_cli.reports.terminal.explain import Lessons, write_table
    from minesweep_cli.results.store import Store

    options = Options(**only_given(given))
    if options.hide_boards and (against is None or format_name == "json"):
        raise InputError("--hide-boards works only with --against, as a table or a page; leave it out")
    if against is None and format_name == "html":
        raise InputError("--format html needs --against; for a page of the losses, use `minesweep report`")
    if against is not None and format_name == "layouts":
        raise InputError("--format layouts is made from blunders, and needs no reference; leave --against out")
    with closing(Store.open(file)) as whole_file, closing(Bar()) as bar:
        store, numbers = whole_file.narrowed(controller, layout)
        coachings = []
        if against is not None:
            from minesweep_cli.verdicts.coaching import coach  # Plain `explain` is spared this import.

            coachings = coach(store, numbers, against, options.jobs, track)
            if format_name != "json":
                _print_coachings(coachings, file, options, format_name)
                return
        explanations = [Explanation(store, number, bar.advance) for number in numbers]
        if format_name == "json":
            solver_json.explanations(explanations, coachings, sys.stdout)
            return
        game_counts = store.count_games()
        bar.start(sum(game_counts[number] for number in numbers), what="games judged")
        if format_name == "layouts":
            _print_blunder_suite(explanations, file, bar)
            return
        lessons = [Lessons(explanation) for explanation in explanations]
    write_table(lessons, file, sys.stdout, of_one_layout=layout is not None)


def _print_coachings(coachings: list["Coaching"], file: Path, options: Options, format_name: str) -> None:
    from minesweep_cli.cli.printing import hides_boards
    from minesweep_cli.verdicts.hiding import coaching_without_boards

    if hides_boards([coachings[0].setup], options, format_name, shows_several=len(coachings) > 1):
        coachings = list(map(coaching_without_boards, coachings))
    if format_name == "html":
        from minesweep_cli.reports.html.coaching import write_page

        write_page(coachings, file, sys.stdout)
    else:
        from minesweep_cli.reports.terminal.coaching import write_table

        write_table(coachings, file, sys.stdout)


def _print_blunder_suite(explanations: list["Explanation"], file: Path, bar: "Bar") -> None:
    """Print a suite, as YAML, whose layouts each begin just before a streak of blunders."""
    from minesweep_cli.analysis.blunders import Blunder, as_layouts
    from minesweep_cli.layouts.writing import fitting_yaml
    from minesweep_cli.reports.commands import on_a_file

    findings = (finding for explanation in explanations for finding in explanation.findings())
    blunders = (finding for finding in findings if isinstance(finding, Blunder))
    layouts, position_count = as_layouts(blunders, name_controllers=len(explanations) > 1)
    bar.close()
    command = on_a_file("explain", file, "--format", "layouts")
    text, written_count = fitting_yaml(layouts, "blunders", [command])
    if layouts:
        sys.stdout.write(text)
    else:
        sys.stdout.write(text.rstrip() + " []\n")  # The text ends in "layouts:", which needs an empty list after it.
        tell("There are no blunders in mid-play, so this suite is empty.")
    if left_out := position_count - written_count:
        tell(f"These are the {written_count:,} simplest positions; {left_out:,} more are left out.")
