"""Explains a controller's recorded games: why it lost, where it blundered, and how lucky it was."""

from collections import Counter
from collections.abc import Callable, Iterator
from math import sqrt
from typing import NamedTuple

from minesweep_cli.analysis.blunders import Blunder
from minesweep_cli.analysis.clicks import Click, Judge
from minesweep_cli.game.record import GameRecord
from minesweep_cli.results.leaderboard import Results
from minesweep_cli.results.store import Store, reading
from minesweep_cli.results.tally import Blunders

CAUSES = ("blunder", "risky_guess", "forced_guess")
_PROVEN_CELLS = 1_000_000  # for one game: each proof takes time by the size of the board


class Loss(NamedTuple):
    game: GameRecord
    fatal: Click | None  # None: no mine was hit, or the position was past the solver's budget

    @property
    def cause(self) -> str:
        return self.fatal.cause if self.fatal else self.game.outcome


class Explanation:
    """Its totals are complete once `findings` has run to its end."""

    def __init__(self, store: Store, controller: int, progress: Callable[[int], None] = lambda _: None) -> None:
        self.name = store.setup.controllers[controller].label
        self.suites = store.setup.suites
        self.games = 0
        self.causes = Counter[str]()
        self.mines_hit = 0
        self.mines_expected = 0.0  # the sum of the risks that it took, in won games too
        self.blunders = self.survived_blunders = self.unjudged = 0
        # Of the blunders that `note_proof` was given.
        self.missed_reasoning, self.missed_patterns = Counter[str](), Counter[str]()
        self._variance = 0.0
        self._store, self._controller, self._progress = store, controller, progress

    @property
    def luck(self) -> float:
        return self.mines_expected - self.mines_hit

    @property
    def usual_luck(self) -> float:
        """One standard deviation."""
        return sqrt(self._variance)

    def findings(self) -> Iterator[Loss | Blunder]:
        for game in self._store.games(self._controller):
            self.games += 1
            with reading(self._store.path):
                judge, click = Judge(game), None
            last_proof = self.blunders + _PROVEN_CELLS // (game.rows * game.cols)
            for move, click in enumerate(judge.clicks(), 1):
                self.unjudged += not click
                if click and not click.is_flag:
                    self.mines_expected += click.risk
                    self._variance += click.risk * (1 - click.risk)
                if click and click.is_blunder:
                    yield (blunder := Blunder(self.name, game, move, click, judge.opens, self.blunders < last_proof))
                    self.blunders += 1
                    self.survived_blunders += not blunder.is_fatal
            if not game.ended_on_a_move:  # the answer that never came may have been a blunder
                self.unjudged += game.outcome != "resigned" or judge.may_have_a_safe_cell()
            if game.outcome != "won":
                loss = Loss(game, click if game.outcome == "mine" else None)
                self.causes[loss.cause] += 1
                self.mines_hit += bool(loss.fatal)
                yield loss
            self._progress(1)

    def note_proof(self, blunder: Blunder) -> None:
        if proof := blunder.proof:
            self.missed_reasoning[proof.reasoning.name.lower()] += 1
            self.missed_patterns.update([proof.pattern] * bool(proof.pattern))


def count_blunders(results: Results, progress: Callable[[int], None]) -> None:
    """For `--max-blunders`: into each controller's score."""
    assert results.store
    for row in results.standings:
        explanation = Explanation(results.store, row.number, progress)
        for _ in explanation.findings():
            pass
        row.tally.total.blunders = Blunders(explanation.blunders, explanation.unjudged)
