"""Splits the gap in win rate between a controller and a reference bot by kind of guess, for `explain --against`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import groupby, tee
from typing import NamedTuple

from minesweep_cli.analysis.departures import KINDS, FollowedGame, Kind, follow_games
from minesweep_cli.analysis.gambles import Scores
from minesweep_cli.analysis.jobs import CELLS_IN_A_TASK, Jobs
from minesweep_cli.analysis.reference import ReferenceBot
from minesweep_cli.game.layout import Layout
from minesweep_cli.game.outcome import Outcome
from minesweep_cli.game.record import GameRecord
from minesweep_cli.game.rules import layout_of
from minesweep_cli.layouts.plan import make_plan
from minesweep_cli.results.migration import layout_from_its_game
from minesweep_cli.results.setup import Setup
from minesweep_cli.results.store import Store, reading
from minesweep_cli.results.stored_selection import selection_from_json
from minesweep_cli.stats.luck import Mean
from minesweep_cli.stats.paired import holm
from minesweep_cli.verdicts.examples import Example, Sightings
from minesweep_cli.verdicts.luck import Adjustment
from minesweep_cli.verdicts.progress import Advance, Track, untracked

_Task = list[tuple[GameRecord, Layout]]  # Each game comes with its layout as it was before the first click.


class Part(NamedTuple):
    """Holds the share of the gap that is due to one kind of guess."""

    kind: Kind
    gap: Mean
    guesses: int  # This counts the guesses of this kind at which the reference would have chosen otherwise.
    is_sure: bool  # The gap differs from 0 by more than chance, with all kinds tested at once.


@dataclass(frozen=True, kw_only=True)
class Coaching:
    """Holds all that a report shows of one controller's gap to a reference bot."""

    name: str
    reference: str
    setup: Setup
    gap: Mean  # This is the reference's win rate minus the controller's.
    parts: Sequence[Part]  # There is one for each kind, the costliest first. They add up to the gap.
    is_too_lucky: bool
    usual_fault: Outcome | None  # Most of the lost games of the kind "fault" ended in this way.
    # This shows the costliest kind, if one costs anything. On a single layout, it shows the costliest guess.
    example: Example | None

    @property
    def is_adjusted(self) -> bool:
        """Tell whether luck has been taken out, which needs uniformly random boards, and more than one of them."""
        return self.setup.uniform and self.gap.layout_count > 1

    @property
    def guesses(self) -> int:
        return sum(part.guesses for part in self.parts)

    @property
    def costliest(self) -> Part | None:
        return _costliest(self.parts)


def coach(
    store: Store, numbers: Sequence[int], against: str, jobs: int | None, track: Track = untracked
) -> list[Coaching]:
    """Measure the controllers with these numbers against the reference that `against` names.

    `jobs` limits the number of processes.
    """
    reference = ReferenceBot.named(against)
    with closing(Jobs(jobs)) as processes:
        return list(map(_Coach(store, reference, processes, track).measure, numbers))


class _Coach:
    """Measures the controllers of one results file against one reference bot."""

    def __init__(self, store: Store, reference: ReferenceBot, jobs: Jobs, track: Track) -> None:
        self._store = store
        self._reference = reference
        self._jobs = jobs
        self._track = track
        selection = store.selection()
        self._plan = make_plan(selection_from_json(selection), repeat=1) if selection else None

    def measure(self, number: int) -> Coaching:
        """Return the gap between the reference and the controller with this number, and the parts of that gap."""
        store = self._store
        ledger = _Ledger(store.setup)
        with self._track(store.count_games()[number], "games followed") as advance, reading(store.path):
            for _, group in groupby(self._followed(number, advance), lambda pair: pair[0].layout_index):
                games = list(group)
                if len(games) == store.setup.repeat:
                    ledger.add(games)
        gap, parts, is_too_lucky = ledger.totals()
        return Coaching(
            name=store.setup.controllers[number].label,
            reference=self._reference.name,
            setup=store.setup,
            gap=gap,
            parts=parts,
            is_too_lucky=is_too_lucky,
            usual_fault=ledger.sightings["fault"].usual_outcome,
            example=self._example(ledger.sightings, parts, gap.layout_count),
        )

    def _example(self, sightings: Mapping[Kind, Sightings], parts: Sequence[Part], layout_count: int) -> Example | None:
        if layout_count == 1:  # The parts of one game are mere luck, so every kind is tried.
            kinds = [part.kind for part in parts if part.guesses]
        else:
            costliest = _costliest(parts)
            kinds = [costliest.kind] if costliest else []
        examples = [sightings[kind].example(layout_count, self._reference, self._jobs, self._track) for kind in kinds]
        return max(examples, key=_expected_cost, default=None)

    def _followed(self, number: int, advance: Advance) -> Iterator[tuple[GameRecord, FollowedGame]]:
        """Yield each of a controller's games with its departures from the reference, in order."""
        tasks, tasks_to_send = tee(self._tasks(number))
        results = self._jobs.map(partial(follow_games, self._reference), tasks_to_send)
        for task, followed in zip(tasks, results, strict=True):
            yield from zip((record for record, _ in task), followed, strict=True)
            advance(len(task))

    def _tasks(self, number: int) -> Iterator[_Task]:
        task: _Task = []
        cells = 0
        for record in self._store.games(number):
            task.append((record, self._layout_as_drawn(record)))
            cells += record.rows * record.cols
            if cells >= CELLS_IN_A_TASK:
                yield task
                task, cells = [], 0
        if task:
            yield task

    def _layout_as_drawn(self, record: GameRecord) -> Layout:
        """Return a game's layout as it was before a protected first click moved any mines."""
        if record.first_click == "any":
            return layout_of(record)
        if self._plan is None:
            return layout_from_its_game(record)
        [game] = self._plan.draw([record.layout_index])
        return game.layout


class _Ledger:
    """Adds up one controller's games and the reference's, and the cost of each kind of departure."""

    def __init__(self, setup: Setup) -> None:
        self.sightings = {kind: Sightings(kind) for kind in KINDS}
        self._copies = setup.copies
        self._own = Adjustment(setup)
        self._reference = Adjustment(setup)
        self._costs = {kind: Scores() for kind in KINDS}

    def add(self, games: Sequence[tuple[GameRecord, FollowedGame]]) -> None:
        """Take in all the repeats on one layout."""
        first_record = games[0][0]
        index = first_record.layout_index
        fold = self._reference.fold_of(index)
        self._own.add(first_record, [followed.own for _, followed in games])
        self._reference.add(first_record, [followed.reference for _, followed in games])
        for record, followed in games:
            before = followed.reference
            for departure in followed.departures:
                self._costs[departure.kind].add(index, fold, before, weight=1 / len(games))
                self._costs[departure.kind].add(index, fold, departure.after, weight=-1 / len(games))
                self.sightings[departure.kind].add(record, departure.fork)
                before = departure.after

    def totals(self) -> tuple[Mean, list[Part], bool]:
        """Return the gap, its parts with the costliest first, and whether the controller seems to know the boards."""
        own, reference = self._own.adjusted(), self._reference.adjusted()
        gap = self._mean({index: reference.scores[index] - score for index, score in own.scores.items()})
        no_costs = dict.fromkeys(own.scores, 0.0)
        measured = {}
        for kind, sightings in self.sightings.items():
            if sightings.count:
                measured[kind] = self._mean(no_costs | self._costs[kind].adjusted(self._reference.chances))
        costs = _adding_up_to(gap, measured)
        is_sure = dict(zip(costs, holm([cost.p_value for cost in costs.values()]), strict=True))
        parts = []
        for kind in KINDS:
            cost = costs.get(kind, Mean(gap.layout_count))
            parts.append(Part(kind, cost, self.sightings[kind].count, is_sure.get(kind, False)))
        parts.sort(key=lambda part: -part.gap.value)
        return gap, parts, self._own.is_too_lucky

    def _mean(self, scores: Mapping[int, float]) -> Mean:
        """Return the mean of the layouts' scores, in which the copies of a board count as one."""
        return Mean.of(self._copies.means(scores).values())


def _adding_up_to(gap: Mean, costs: Mapping[Kind, Mean]) -> dict[Kind, Mean]:
    """Return the costs, shifted so that they add up to exactly the gap that `compare --adjust-luck` would give.

    The costs take luck out by the reference's chances of winning, since the reference finishes those games. `compare`
    takes the controller's luck out by its own chances. So the two sums differ a little, by noise whose mean is 0.
    Each cost takes a share of that noise in proportion to its own variance.
    """
    noise = gap.value - sum(cost.value for cost in costs.values())
    all_scatter = sum(cost.scatter for cost in costs.values())
    return {kind: cost.shifted(noise * cost.scatter / all_scatter) for kind, cost in costs.items()}


def _expected_cost(example: Example) -> float:
    """Return what an example's guess costs. A game that was lost without a mine counts as the costliest of all."""
    if example.rated:
        return example.rated.cost.value
    was_lost_without_a_mine = example.kind == "fault" and example.game.outcome != "won"
    return 1.0 if was_lost_without_a_mine else 0.0


def _costliest(parts: Sequence[Part]) -> Part | None:
    """Return the costliest part that is beyond chance, or else the costliest one, or None if none costs anything."""
    costly = [part for part in parts if part.gap.value > 0]
    return max(costly, key=lambda part: (part.is_sure, part.gap.value), default=None)
