"""Decides when a controller that keeps timing out is withdrawn from a suite, so that it does not hold up the run.

The controller first plays five trials: games on layouts that are spread through the suite, one of them with the suite's
smallest board. If it times out in all five, its other games in that suite are scored as timeouts without being played.

The trials depend on the suite alone, and the controller's other games wait for the decision. So the decision is the
same at any `--jobs`, `--repeat` and `--shard`, and in any order of suites.
"""

from collections.abc import Iterable, Sequence

from minesweep_cli.game.layout import Layout
from minesweep_cli.game.record import WITHDRAWN, GameId, GameRecord
from minesweep_cli.game.rules import Game
from minesweep_cli.layouts.plan import Plan, PlanEntry

TRIALS = 5


class Withdrawal:
    """Decides, suite by suite, whether one controller times out so often that it should stop playing that suite.

    The decision rests on a few games, called trials. If all of them time out, the controller is withdrawn.
    """

    def __init__(self, trials: dict[str, list[int]]) -> None:
        """Start with the controller withdrawn from no suite.

        `trials` gives, for each suite, the indexes of the layouts whose games decide on withdrawal. A suite that is not
        in `trials` is played in full.
        """
        # For each suite that is still undecided, this lists the trial layouts that have not been played.
        self._untried = {suite: list(indexes) for suite, indexes in trials.items()}
        self.suites: frozenset[str] = frozenset()  # The controller is withdrawn from these suites.

    @property
    def is_decided(self) -> bool:
        """Tell whether we know, for every suite, if the controller keeps playing it or is withdrawn for timing out."""
        return not self._untried

    def next_trials(self) -> list[int]:
        """Return the index of the next layout to play in each suite from which the controller may yet be withdrawn."""
        return [indexes[0] for indexes in self._untried.values()]

    def add(self, records: Iterable[GameRecord]) -> None:
        """Note these games of the controller. Any game that is not a timeout keeps the controller in its suite."""
        if self.is_decided:
            return
        for record in records:
            if record.suite not in self._untried:
                continue
            if record.outcome == "timeout":
                self._add_timeout(record)
            else:
                del self._untried[record.suite]

    def _add_timeout(self, record: GameRecord) -> None:
        """Note a game that timed out. Withdraw the controller from the suite if all its trials have now timed out.

        The trials are the few games that decide on withdrawal. A timeout in any other game is ignored.
        """
        untried = self._untried[record.suite]
        was_a_trial = record.layout_index in untried and record.repeat == 1 and not record.withdrawn
        if not was_a_trial:
            return
        untried.remove(record.layout_index)
        if not untried:
            del self._untried[record.suite]
            self.suites |= {record.suite}


def trial_indexes(plan: Plan) -> dict[str, list[int]]:
    """Return the indexes of each suite's trial layouts, in the order in which to play them.

    A controller that times out on all of a suite's trial layouts is withdrawn from that suite. A suite with fewer than
    five layouts has no trials, and neither has a run of a single layout.
    """
    is_a_shard = plan.indexes.step > 1
    if len(plan.indexes) <= 1 and not is_a_shard:
        return {}
    entries_by_suite: dict[str, list[PlanEntry]] = {}
    for placed in plan.entries:
        entries_by_suite.setdefault(placed.suite, []).append(placed)
    trials = {}
    for suite, entries in entries_by_suite.items():
        if indexes := _trials_of_suite(plan, entries):
            # A shard tries its own layouts first, because a trial on another shard's layout is not kept.
            own = [index for index in indexes if index in plan.indexes]
            of_other_shards = [index for index in indexes if index not in plan.indexes]
            trials[suite] = own + of_other_shards
    return trials


def unplayed_timeout(game_id: GameId, layout: Layout) -> GameRecord:
    """Return the record of a game that is scored as a timeout because the controller is withdrawn from its suite."""
    game = Game(layout)
    game.outcome = "timeout"
    return game.record(game_id, detail=WITHDRAWN)._replace(withdrawn=True, our_words=WITHDRAWN, bug=WITHDRAWN)


def announcement(name: str, suite: str) -> str:
    """Return the notice which tells the user that the controller with this name is withdrawn from the suite."""
    return (
        f"{name} is withdrawn from {suite}: it timed out on all {TRIALS} layouts tried. "
        "The rest count as timeouts; --no-withdrawal plays them."
    )


def _trials_of_suite(plan: Plan, entries: Sequence[PlanEntry]) -> list[int]:
    """Return the indexes of five trial layouts, spaced evenly from the first layout of a suite to its last.

    `entries` are the suite's entries in the plan. If none of the five layouts has the suite's smallest board, the
    middle layout is dropped, and a layout with the smallest board is put first.
    """
    layout_count = sum(placed.entry.total for placed in entries)
    if layout_count < TRIALS:
        return []
    places = [round(trial * (layout_count - 1) / (TRIALS - 1)) for trial in range(TRIALS)]
    indexes = [_index_at(place, entries) for place in places]
    smallest = min(entries, key=_cells_and_mines)
    if all(_cells_and_mines(plan.entry_at(index)) > _cells_and_mines(smallest) for index in indexes):
        del indexes[TRIALS // 2]
        indexes.insert(0, smallest.first_index)
    return indexes


def _cells_and_mines(placed: PlanEntry) -> tuple[int, int]:
    """Return the numbers of cells and of mines on the entry's boards, which sort the boards from small to large."""
    source = placed.entry.source
    mine_count = len(source.mines) if isinstance(source, Layout) else source.mines
    return source.rows * source.cols, mine_count


def _index_at(place: int, entries: Sequence[PlanEntry]) -> int:
    """Convert a layout's place within these entries of the plan, counted from 0, to its index in the whole run."""
    for placed in entries:
        if place < placed.entry.total:
            break
        place -= placed.entry.total
    return placed.indexes[place]
