"""Chooses the position that best shows what one kind of guess costs a controller.

Whether one game was lost there is luck. So each of the commonest positions is played out on many sampled layouts, and
the choice goes by the expected cost that this gives.
"""

from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from minesweep_cli.analysis.departures import Fork, Kind, layout_before
from minesweep_cli.analysis.jobs import Jobs
from minesweep_cli.analysis.reference import ReferenceBot
from minesweep_cli.analysis.win_chances import Outlook, WinChance
from minesweep_cli.game.outcome import Outcome
from minesweep_cli.game.packing import is_flag, unpack
from minesweep_cli.game.record import GameRecord
from minesweep_cli.game.rules import Game
from minesweep_cli.solver.budget import DEFAULT_BUDGET, BudgetExceeded
from minesweep_cli.stats.luck import Mean
from minesweep_cli.stats.paired import ALPHA
from minesweep_cli.verdicts.progress import Track

_MAX_TRIED = 6  # This many positions are played out, to choose among them.
_MAX_KEPT_CELLS = 200_000  # The positions that are kept for one kind of guess have about this many cells in all.
_MAX_TRIAL_SIZE = 400  # Each tried position is played on at most this many sampled layouts.
_FINAL_FACTOR = 4  # The chosen position is then measured on this many times as many layouts.


class Choice(NamedTuple):
    """Describes one of the two cells between which a controller and the reference chose."""

    worth: WinChance  # This holds the cell, its risk, and the chance of winning if the reference plays on from there.
    progress: float  # If the cell is safe, this is the chance that the next move needs no guess.


class RatedFork(NamedTuple):
    """Holds a position, and what the controller's choice and the reference's choice are worth there."""

    move: int  # This is the number of the controller's move in its game, counted from 1.
    position: list[str]
    times: int  # The controller made the same choice in the same position in this many games.
    own: Choice
    reference: Choice
    cost: Mean  # This is the reference's chance of winning minus the controller's.

    @property
    def is_surely_costly(self) -> bool:
        return self.cost.value > 0 and self.cost.p_value < ALPHA


class Example(NamedTuple):
    """Holds a game that shows one kind of guess."""

    kind: Kind
    game: GameRecord
    rated: RatedFork | None  # This is None if there is no position to show, as when the controller crashed.


class _Sighting(NamedTuple):
    game: GameRecord
    fork: Fork


class Sightings:
    """Counts the positions in which a controller departed from the reference with one kind of guess."""

    def __init__(self, kind: Kind) -> None:
        self._kind = kind
        self._first_games: dict[Outcome, GameRecord] = {}
        self._outcomes = Counter[Outcome]()  # This counts the departures by how their games ended.
        self._first_seen: dict[bytes, _Sighting] = {}
        self._times = Counter[bytes]()
        self._kept_cells = 0

    def add(self, game: GameRecord, fork: Fork | None) -> None:
        self._first_games.setdefault(game.outcome, game)
        self._outcomes[game.outcome] += 1
        if fork is None:
            return
        if fork.key not in self._first_seen and self._kept_cells < _MAX_KEPT_CELLS:
            self._first_seen[fork.key] = _Sighting(game, fork)
            self._kept_cells += game.rows * game.cols
        if fork.key in self._first_seen:
            self._times[fork.key] += 1

    @property
    def count(self) -> int:
        return self._outcomes.total()

    @property
    def usual_outcome(self) -> Outcome | None:
        """Return the commonest outcome of the lost games, or "won" if none was lost, or None if there is no game."""
        return max(self._outcomes, key=lambda outcome: (outcome != "won", self._outcomes[outcome]), default=None)

    def example(self, layout_count: int, bot: ReferenceBot, jobs: Jobs, track: Track) -> Example:
        """Return an example of this kind of guess. The guesses come from `layout_count` layouts."""
        commonest = [(self._first_seen[key], times) for key, times in self._times.most_common(_MAX_TRIED)]
        tried = []
        for sighting, times in commonest:
            samples = range(_trial_size(sighting.game, layout_count))
            with suppress(BudgetExceeded):
                tried.append((sighting, _rated(sighting, times, samples, bot, jobs, track)))
        if not tried:
            assert self.usual_outcome
            return Example(self._kind, self._first_games[self.usual_outcome], None)
        tried.sort(key=lambda pair: _least_total_cost(pair[1]))
        sighting, rated = tried[-1]
        if rated.times == 1 and layout_count > 1:  # Where no position repeats, the costliest would not be typical.
            costly = [pair for pair in tried if pair[1].is_surely_costly] or tried[-1:]
            sighting, rated = costly[len(costly) // 2]
        # The best of several trials looks better than it is, so the figures to show come from other layouts.
        trial_size = _trial_size(sighting.game, layout_count)
        samples = range(trial_size, trial_size + _FINAL_FACTOR * trial_size)
        return Example(self._kind, sighting.game, _rated(sighting, rated.times, samples, bot, jobs, track))


def _trial_size(game: GameRecord, layout_count: int) -> int:
    """Return on how many sampled layouts to try a position of this game.

    A board that is larger than a beginner's gets fewer, unless the run has so many layouts that the time hardly counts.
    """
    by_board = _MAX_TRIAL_SIZE * 81 // (game.rows * game.cols)
    return min(_MAX_TRIAL_SIZE, max(1, by_board, layout_count // 5))


def _least_total_cost(rated: RatedFork) -> tuple[float, float]:
    """Return a sort key: the cost that a position surely has over all its games, and then its cost in one game."""
    least_cost, _ = rated.cost.interval(-1.0)
    return rated.times * max(0.0, least_cost), rated.cost.value


def _rated(sighting: _Sighting, times: int, samples: range, bot: ReferenceBot, jobs: Jobs, track: Track) -> RatedFork:
    """Play out both choices of a position on the layouts that have the seeds `samples`."""
    game, fork = sighting
    layout = layout_before(game, fork.click)
    position = Game(layout).view()
    outlook = Outlook(position, len(layout.mines), DEFAULT_BUDGET, layout.first_click)
    with track(2 * len(samples), "games sampled") as advance:
        own_scores, reference_scores = outlook.scores(bot, [fork.cell, fork.reference_cell], samples, jobs, advance)

    def choice(cell: int, scores: list[float]) -> Choice:
        return Choice(WinChance.sampled(divmod(cell, game.cols), outlook.risk(cell), scores), outlook.progress(cell))

    opening_moves = [number for number, move in enumerate(unpack(game.played), 1) if not is_flag(move)]
    return RatedFork(
        move=opening_moves[fork.click],
        position=position,
        times=times,
        own=choice(fork.cell, own_scores),
        reference=choice(fork.reference_cell, reference_scores),
        cost=Mean.of(theirs - ours for ours, theirs in zip(own_scores, reference_scores, strict=True)),
    )
