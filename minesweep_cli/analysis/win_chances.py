"""Works out what a click is worth: the chance of winning the game if that cell is opened next."""

from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from functools import partial
from random import Random
from typing import NamedTuple

from minesweep_cli.analysis.gambles import Gamble, Scores
from minesweep_cli.analysis.jobs import CELLS_IN_A_TASK, Jobs
from minesweep_cli.analysis.positions import YX, Analysis
from minesweep_cli.analysis.reference import CHAMPION, ReferenceBot
from minesweep_cli.game.layout import FirstClick, Layout
from minesweep_cli.layouts.generate import Generator
from minesweep_cli.solver.budget import Budget, BudgetExceeded, ImpossiblePosition
from minesweep_cli.solver.candidates import candidate_guesses
from minesweep_cli.solver.deduction import settle
from minesweep_cli.solver.effort import EFFORTS
from minesweep_cli.solver.endgame import perfect_wins
from minesweep_cli.solver.odds import Odds
from minesweep_cli.solver.position import Position
from minesweep_cli.solver.sampling import Sampler
from minesweep_cli.stats.luck import FOLDS, FoldedChances, Mean

MAX_CANDIDATES = 8
# By default, the sampled layouts have this many cells in all. That makes 2,000 layouts of a beginner's board.
_SAMPLED_CELLS = 162_000
_LEAST_SAMPLES = 20


class WinChance(NamedTuple):
    """Holds the chance of winning if one cell is opened next."""

    cell: YX
    risk: float
    chance: float
    interval: tuple[float, float] | None  # This is the 95% confidence interval, or None if the chance is exact.

    @classmethod
    def sampled(cls, cell: YX, risk: float, scores: Sequence[float]) -> "WinChance":
        """Estimate the chance from the scores of sampled games. No cell can win more often than it is safe."""
        mean = Mean.of(scores)
        low, high = mean.interval(0.0)
        most = 1 - risk
        return cls(cell, risk, min(max(0.0, mean.value), most), (min(low, most), min(high, most)))


class Outlook:
    """Holds one position, and answers questions about what would follow if a cell were opened."""

    def __init__(self, rows: Sequence[str], mine_count: int, budget: int, first_click: FirstClick = "any") -> None:
        """Solve a position that is given as a string for each row. Any method may raise BudgetExceeded."""
        clues = [(cell, int(shown)) for cell, shown in enumerate("".join(rows)) if shown.isdigit()]
        self._opened = tuple(cell for cell, _ in clues)
        self._mine_count = mine_count
        self._budget = budget
        self._first_click = first_click
        self._position = Position(len(rows), len(rows[0]), mine_count)
        self._position.see(clues)
        settle(self._position, Budget(budget))
        self._odds = Odds(self._position, Budget(budget))

    def risk(self, cell: int) -> float:
        """Return the chance that opening this hidden cell hits a mine."""
        if self._first_click != "any" or cell in self._position.safe:
            return 0.0
        return 1.0 if self._position.state[cell] else self._odds.risk(cell)

    def progress(self, cell: int) -> float:
        """Return the chance that, if a cell turns out to be safe, the next move needs no guess."""
        if self._first_click == "opening":
            return 1.0
        if self.risk(cell) == 1:
            return 0.0
        arrangements = with_progress = 0
        for count in range(9):
            after = self._position.copy()
            with suppress(ImpossiblePosition):
                after.see([(cell, count)])
                odds = Odds(after, Budget(self._budget))
                arrangements += odds.arrangement_count
                if after.safe or odds.safe or odds.arrangement_count == 1:
                    with_progress += odds.arrangement_count
        return with_progress / arrangements

    def candidates(self, best_guess: int) -> list[int]:
        """Return the few cells that are worth playing out, beginning with the champion's choice."""
        if self._position.safe:  # Every safe cell wins equally often, and no guess wins more.
            return [best_guess]
        others = [
            cell for cell in candidate_guesses(self._position, self._odds, EFFORTS["normal"]) if cell != best_guess
        ]
        return [best_guess, *others][:MAX_CANDIDATES]

    def perfect_chances(self) -> dict[int, float] | None:
        """Return the best cells with their exact chances of winning, or None if the game tree is too large."""
        arrangements = self._odds.arrangement_count
        if arrangements <= EFFORTS["high"].endgame_arrangements:
            with suppress(BudgetExceeded):
                wins = perfect_wins(self._position, self._odds, Budget(self._budget), MAX_CANDIDATES)
                return {cell: count / arrangements for cell, count in wins.items()}
        return None

    def scores(
        self,
        bot: ReferenceBot,
        cells: Sequence[int],
        samples: range,
        jobs: Jobs,
        advance: Callable[[int], None],
    ) -> list[list[float]]:
        """Return a list for each cell, with the luck-adjusted scores of games that begin by opening that cell.

        `bot` finishes each game. The numbers in `samples` are the seeds of the layouts, which all the cells share.
        """
        size = len(self._position.state)
        step = max(1, CELLS_IN_A_TASK // (size * len(cells)))
        tasks = (samples[start : start + step] for start in range(0, len(samples), step))
        chances = FoldedChances()
        all_scores = [Scores() for _ in cells]
        for played in jobs.map(partial(self._play_out, bot, cells), tasks):
            for seed, games in played.items():
                for scores, game in zip(all_scores, games, strict=True):
                    game.teach(*chances.learners(seed % FOLDS))
                    scores.add(seed, seed % FOLDS, game)
            advance(len(played) * len(cells))
        return [list(scores.adjusted(chances).values()) for scores in all_scores]

    def _play_out(self, bot: ReferenceBot, cells: Sequence[int], seeds: range) -> dict[int, list[Gamble]]:
        """Draw a layout from each seed, and play it once for each cell."""
        sampler = Sampler(self._position, Budget(self._budget))
        played = {}
        for seed in seeds:
            layout = self._layout(sampler, seed)
            played[seed] = [bot.play_out(layout, cell) for cell in cells]
        return played

    def _layout(self, sampler: Sampler, seed: int) -> Layout:
        rows, cols = self._position.rows, self._position.cols
        if self._first_click == "any":
            return Layout(rows, cols, tuple(sampler.draw(Random(seed))), opened=self._opened)
        # Nothing is open before a protected first click, so any layout of this size fits.
        return Generator(rows, cols, self._mine_count, seed, first_click=self._first_click).layout(0)


def win_chances(
    analysis: Analysis, budget: int, sample_count: int | None, start: Callable[[int], Callable[[int], None]]
) -> list[WinChance]:
    """Return the best cells of a position with their chances of winning, best first.

    If games must be played, `start` is called with their number, and returns the function that counts them off.
    """
    if analysis.best_guess is None:
        return []
    cols = len(analysis.rows[0])
    outlook = Outlook(analysis.rows, analysis.mine_count, budget)
    if exact := outlook.perfect_chances():
        return [WinChance(divmod(cell, cols), outlook.risk(cell), chance, None) for cell, chance in exact.items()]
    y, x = analysis.best_guess
    cells = outlook.candidates(y * cols + x)
    samples = range(sample_count or max(_LEAST_SAMPLES, _SAMPLED_CELLS // max(81, len(analysis.rows) * cols)))
    with closing(Jobs()) as jobs:
        all_scores = outlook.scores(CHAMPION, cells, samples, jobs, start(len(samples) * len(cells)))
    found = []
    for cell, scores in zip(cells, all_scores, strict=True):
        found.append(WinChance.sampled(divmod(cell, cols), outlook.risk(cell), scores))
    return sorted(found, key=lambda each: -each.chance)
