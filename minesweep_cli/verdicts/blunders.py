"""Counts a controller's blunders, for the gate `--max-blunders`."""

from dataclasses import replace

from minesweep_cli.results.store import Store
from minesweep_cli.verdicts.progress import Advance
from minesweep_cli.verdicts.score import Blunders, Score


def with_blunders(score: Score, store: Store, number: int, advance: Advance) -> Score:
    """Return the score with a count of the blunders in all the store's games of the controller with this number."""
    from minesweep_cli.analysis.losses import Explanation  # Other runs never load the solver.

    explanation = Explanation(store, number, advance)
    for _ in explanation.findings():  # An explanation counts the blunders as it goes.
        pass
    return replace(score, blunders=Blunders(made=explanation.blunders, unjudged=explanation.unjudged))
