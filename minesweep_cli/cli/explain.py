import sys
from contextlib import closing
from pathlib import Path

import click

from minesweep_cli.cli.options import RESULTS_FILE, format_option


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
    from minesweep_cli.reports import explain_report
    from minesweep_cli.results.explanation import Explanation
    from minesweep_cli.results.store import Store

    with closing(Store.open(file)) as store:
        numbers = [store.controller_named(controller)] if controller else range(len(store.setup.contenders))
        explanations = [Explanation(store, number) for number in numbers]
        if format_name == "json":
            explain_report.write_json(explanations, sys.stdout)
        else:
            explain_report.write_table(explanations, file, sys.stdout)
