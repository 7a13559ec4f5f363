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
from minesweep_cli.game.packing import is_flag, unpack
from minesweep_cli.game.record import GameRecord
from minesweep_cli.game.rules import Game
from minesweep_cli.solver.budget import DEFAULT_BUDGET, BudgetExceeded
from minesweep_cli.stats.luck import Mean
from minesweep_cli.verdicts.progress import Advance, Track

_MAX_TRIED = 6  # This many positions are played out, to choose among them.
_MAX_KEPT_CELLS = 200_000  # Further positions are not kept once those that are have this many cells in all.
_MAX_TRIAL_SIZE = 400  # Each tried position is played on at most this many sampled layouts.
_FINAL_FACTOR = 4  # The chosen position is then measured on this many times as many layouts.


class Choice(NamedTuple):
    """Describes one of the two cells between which a controller and the reference chose."""

    worth: WinChance  # This holds the cell, its risk, and the chance of winning if the reference plays on from there.
    progress: float  # If the cell is safe, this is the chance that the next move needs no guess.


class Lesson(NamedTuple):
    """Holds a position, and what the controller's choice and the reference's choice are worth there."""

    move: int  # This is the number of the controller's move in its game, counted from 1.
    position: list[str]
    times: int  # The controller made the same choice in the same position in this many games.
    own: Choice
    reference: Choice
    cost: Mean  # This is the reference's chance of winning minus the controller's.


class Example(NamedTuple):
    """Holds a game that shows one kind of guess."""

    kind: Kind
    game: GameRecord
    lesson: Lesson | None  # This is None if there is no position to show, as when the controller crashed.


class _Sighting(NamedTuple):
    game: GameRecord
    fork: Fork


class Sightings:
    """Counts the positions in which a controller departed from the reference with one kind of guess."""

    def __init__(self, kind: Kind) -> None:
        self._kind = kind
        self._first_games: dict[bool, GameRecord] = {}  # This holds the first game that was won, and the first lost.
        self._first_seen: dict[bytes, _Sighting] = {}
        self._times = Counter[bytes]()
        self._kept_cells = 0

    def add(self, game: GameRecord, fork: Fork | None) -> None:
        self._first_games.setdefault(game.outcome == "won", game)
        if fork is None:
            return
        if fork.key not in self._first_seen and self._kept_cells < _MAX_KEPT_CELLS:
            self._first_seen[fork.key] = _Sighting(game, fork)
            self._kept_cells += game.rows * game.cols
        if fork.key in self._first_seen:
            self._times[fork.key] += 1

    def example(self, layout_count: int, bot: ReferenceBot, jobs: Jobs, track: Track) -> Example:
        """Return the example that costs the controller most over all its layouts, as far as sampled ones show."""
        commonest = [(self._first_seen[key], times) for key, times in self._times.most_common(_MAX_TRIED)]
        trial_games = [2 * _trial_size(sighting.game, layout_count) for sighting, _ in commonest]
        tried = []
        with track(sum(trial_games), "games sampled") as advance:
            for sighting, times in commonest:
                with suppress(BudgetExceeded):
                    samples = range(_trial_size(sighting.game, layout_count))
                    tried.append((sighting, _lesson(sighting, times, samples, bot, jobs, advance)))
        if not tried:
            return Example(self._kind, self._first_games.get(False) or self._first_games[True], None)
        sighting, lesson = max(tried, key=lambda pair: _least_total_cost(pair[1]))
        # The best of several trials looks better than it is, so the figures to show come from other layouts.
        trial_size = _trial_size(sighting.game, layout_count)
        samples = range(trial_size, trial_size + _FINAL_FACTOR * trial_size)
        with track(2 * len(samples), "games sampled") as advance:
            lesson = _lesson(sighting, lesson.times, samples, bot, jobs, advance)
        return Example(self._kind, sighting.game, lesson)


def _trial_size(game: GameRecord, layout_count: int) -> int:
    """Return on how many sampled layouts to try a position of this game.

    A board that is larger than a beginner's gets fewer, unless the run has so many layouts that the time hardly counts.
    """
    by_board = _MAX_TRIAL_SIZE * 81 // (game.rows * game.cols)
    return min(_MAX_TRIAL_SIZE, max(1, by_board, layout_count // 5))


def _least_total_cost(lesson: Lesson) -> tuple[float, float]:
    """Return a sort key: the cost that a position surely has over all its games, and then its cost in one game."""
    least_cost, _ = lesson.cost.interval(-1.0)
    return lesson.times * max(0.0, least_cost), lesson.cost.value


def _lesson(sighting: _Sighting, times: int, samples: range, bot: ReferenceBot, jobs: Jobs, advance: Advance) -> Lesson:
    """Play out both choices of a position on the layouts that have the seeds `samples`."""
    game, fork = sighting
    layout = layout_before(game, fork.click)
    position = Game(layout).view()
    outlook = Outlook(position, len(layout.mines), DEFAULT_BUDGET, layout.first_click)
    own_scores, reference_scores = outlook.scores(bot, [fork.cell, fork.reference_cell], samples, jobs, advance)

    def choice(cell: int, scores: list[float]) -> Choice:
        return Choice(WinChance.sampled(divmod(cell, game.cols), outlook.risk(cell), scores), outlook.progress(cell))

    opening_moves = [number for number, move in enumerate(unpack(game.played), 1) if not is_flag(move)]
    return Lesson(
        move=opening_moves[fork.click],
        position=position,
        times=times,
        own=choice(fork.cell, own_scores),
        reference=choice(fork.reference_cell, reference_scores),
        cost=Mean.of(theirs - ours for ours, theirs in zip(own_scores, reference_scores, strict=True)),
    )
