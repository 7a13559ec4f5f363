"""A controller that only hangs would cost a whole timeout in every game, so it is withdrawn from that suite.

It is first tried on a few layouts that are spread through the suite, and one of them is the suite's smallest board.
They depend on the suite alone, and its other games wait for the decision. So the decision is the same at any `--jobs`,
`--repeat` and `--shard`, and in any order of suites.
"""

from collections.abc import Iterable

from minesweep_cli.game.layout import Layout
from minesweep_cli.game.record import WITHDRAWN, GameId, GameRecord
from minesweep_cli.game.rules import Game
from minesweep_cli.layouts.plan import Plan, PlanEntry

TRIALS = 5


def trial_indexes(plan: Plan) -> dict[str, list[int]]:
    """By suite, from its first layout to its last. A suite with fewer layouts has none, and is played in full."""
    parts: dict[str, list[PlanEntry]] = {}
    for placed in plan.entries if len(plan.indexes) > 1 or plan.indexes.step > 1 else ():
        parts.setdefault(placed.suite, []).append(placed)
    trials = {}
    for suite, entries in parts.items():
        ranges = [placed.indexes for placed in entries]
        if (total := sum(map(len, ranges))) >= TRIALS:
            indexes = [_nth(ranges, round(step * (total - 1) / (TRIALS - 1))) for step in range(TRIALS)]
            smallest = min(entries, key=_cells_and_mines)
            if all(_cells_and_mines(plan.entry_at(index)) > _cells_and_mines(smallest) for index in indexes):
                del indexes[TRIALS // 2]
                indexes.insert(0, smallest.first_index)
            # A shard tries its own first: a trial on another shard's layout is a game that nobody keeps.
            trials[suite] = sorted(indexes, key=lambda index: index not in plan.indexes)
    return trials


class Withdrawal:
    """The decisions on one controller."""

    def __init__(self, trials: dict[str, list[int]]) -> None:
        self._untried = {suite: list(indexes) for suite, indexes in trials.items()}  # of undecided suites
        self.suites: frozenset[str] = frozenset()  # from which it is withdrawn

    def next_trials(self) -> list[int]:
        """An index in each undecided suite."""
        return [indexes[0] for indexes in self._untried.values()]

    def add(self, records: Iterable[GameRecord]) -> None:
        for record in records if self._untried else ():
            untried = self._untried.get(record.suite)
            if untried and record.outcome != "timeout":
                del self._untried[record.suite]
            elif untried and record.layout_index in untried and record.repeat == 1 and not record.withdrawn:
                untried.remove(record.layout_index)
                if not untried:
                    del self._untried[record.suite]
                    self.suites |= {record.suite}


def unplayed_timeout(game_id: GameId, layout: Layout) -> GameRecord:
    game = Game(layout)
    game.outcome = "timeout"
    return game.record(game_id, detail=WITHDRAWN)._replace(withdrawn=True, our_words=WITHDRAWN, bug=WITHDRAWN)


def announcement(name: str, suite: str) -> str:
    return (
        f"{name} is withdrawn from {suite}: it timed out on each of {TRIALS} layouts spread through it. "
        "Its other games there are scored as timeouts; --no-withdrawal plays them."
    )


def _cells_and_mines(placed: PlanEntry) -> tuple[int, int]:
    source = placed.entry.source
    return source.rows * source.cols, len(source.mines) if isinstance(source, Layout) else source.mines


def _nth(ranges: list[range], steps: int) -> int:
    for indexes in ranges:
        if steps < len(indexes):
            break
        steps -= len(indexes)
    return indexes[steps]
