"""Makes the solver's fitted tables. "Training" in docs/solver.md says how to use it."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # The matrices are too small to gain from threads.

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import click
import fit
import openings
import trials

from minesweep_cli.solver.tables import BOOK_FILE, WEIGHTS_FILE

FOLDER = click.Path(file_okay=False, path_type=Path)


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command("gather")
@click.argument("folder", type=FOLDER)
@click.option("--rounds", default=2, show_default=True, help="Gather this many rounds, each of about 20,000 trials.")
@click.option("--seed", default=0, show_default=True, help="The first round's seed. Each later round adds 1.")
def gather_trials(folder: Path, rounds: int, seed: int) -> None:
    """Play guesses out with today's weights, and add the trials to FOLDER."""
    folder.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor() as pool:
        list(pool.map(partial(trials.gather_round, folder), range(seed, seed + rounds)))


@main.command("fit")
@click.argument("folder", type=FOLDER)
@click.option("--epochs", default=80, show_default=True, help="Pass over the trials this many times.")
def fit_weights(folder: Path, epochs: int) -> None:
    """Fit new weights to all the trials in FOLDER, and write them into the solver."""
    batches = [batch for path in sorted(folder.glob("*.npz")) for batch in fit.batches_in(path)]
    if not batches:
        raise click.UsageError(f"{folder} holds no trials; run `python training gather {folder}` first")
    Path(WEIGHTS_FILE).write_text(fit.fit(batches, epochs, seed=0).table(), encoding="utf-8")


@main.command("openings")
def search_openings() -> None:
    """Search the first guesses on the standard boards, and write the solver's book."""
    book = []
    with ProcessPoolExecutor() as pool:
        for lines, sentences in pool.map(openings.search, openings.BOARDS):
            book += lines
            click.echo("\n".join(sentences))
    Path(BOOK_FILE).write_text(openings.HEADING + "".join(f"{line}\n" for line in book), encoding="utf-8")


if __name__ == "__main__":
    main()
