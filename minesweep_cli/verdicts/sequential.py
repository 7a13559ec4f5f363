"""Gives the boards of a comparison to a sequential test, both while they are played and when they are judged."""

from minesweep_cli.results.stored_controller import SequentialSettings
from minesweep_cli.stats.sequential import StoppingRule
from minesweep_cli.verdicts.pairs import Pair


class BoardByBoard:
    """Gives a sequential test the two controllers' win rates, or their luck-adjusted scores, one board at a time."""

    def __init__(self, settings: SequentialSettings, min_win_rate: float | None) -> None:
        self.settings = settings
        self.rule = StoppingRule(settings.margin, min_win_rate, adjusted=settings.adjust_luck)
        self.scorers = None  # These take the luck out: the first for the baseline, and the second for the candidate.
        if settings.adjust_luck:
            from minesweep_cli.verdicts.luck import AdjustedInOrder  # Other runs never load the solver.

            self.scorers = AdjustedInOrder(), AdjustedInOrder()

    def add(self, pair: Pair) -> None:
        if self.scorers:
            self.rule.add(self.scorers[0].score(pair.baseline), self.scorers[1].score(pair.candidate))
        else:
            self.rule.add(*pair.win_rates)
