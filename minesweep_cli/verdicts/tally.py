"""Reads one controller's stored games in a single pass, and adds them up into the figures that a leaderboard needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from minesweep_cli.game.record import GameRecord
from minesweep_cli.results.store import Store
from minesweep_cli.stats.pairings import AdjustedScores
from minesweep_cli.verdicts.faults import FaultCounter, Faults
from minesweep_cli.verdicts.layout_results import LayoutResults
from minesweep_cli.verdicts.score import Score, ScoreKeeper

FEW_LAYOUTS = 20  # In a run of up to this many layouts, each layout gets a score of its own.
_LOSSES_KEPT = 5


class LayoutKey(NamedTuple):
    """Identifies a layout by its index and its name. Keys sort in the order of the run's layouts."""

    layout_index: int
    layout_name: str


@dataclass(frozen=True, kw_only=True)
class Tally:
    """Holds a summary of one controller's games: its scores, its faults and a few example games."""

    suites: Sequence[str]
    total: Score
    by_suite: Mapping[str, Score]  # This is empty unless the run has several suites.
    by_layout: Mapping[LayoutKey, Score]  # This is empty unless the run has few layouts.
    faults: Faults
    first_losses: Sequence[GameRecord]  # This holds one lost game on each of the first few layouts that have one.
    game_to_draw: GameRecord | None  # In a run of one layout, this is the first lost game, or else the last game.
    layouts: LayoutResults | None  # These are kept only if the controller has rivals.
    adjusted: AdjustedScores | None = None  # With `--adjust-luck`, these are its scores with luck taken out.
    adjusted_by_suite: Mapping[str, AdjustedScores] = field(default_factory=dict)

    def each_suite(self) -> Mapping[str, Score]:
        """Return the score in each suite, even if the run has only one."""
        return self.by_suite or dict.fromkeys(self.suites, self.total)

    def of_suite(self, suite: str) -> "Tally":
        """Return this tally restricted to one of the run's suites, for ranking the controller in that suite."""
        return replace(
            self,
            total=self.by_suite[suite],
            layouts=self.layouts.in_suite(suite) if self.layouts else None,
            adjusted=self.adjusted_by_suite.get(suite),
        )

    def times_against(self, rival: "Tally") -> list[tuple[float, int, int]]:
        """Compare this controller's times with the rival's, on a sample of the layouts that both won.

        The result is the input of `time_lead`, which tests whether one of the two controllers is clearly quicker.
        """
        if not self.layouts or not rival.layouts:
            return []
        return self.layouts.times.against(rival.layouts.times)


def tally_games(store: Store, number: int, *, has_rivals: bool) -> Tally:
    """Return the tally of the controller with this number."""
    setup = store.setup
    total = ScoreKeeper(setup.repeat, setup.copies)
    by_suite = {}
    if len(setup.suites) > 1:
        by_suite = {suite: ScoreKeeper(setup.repeat, setup.copies) for suite in setup.suites}
    by_layout: dict[LayoutKey, ScoreKeeper] = {}
    layouts = LayoutResults(setup) if has_rivals else None
    faults = FaultCounter()
    first_losses: dict[int, GameRecord] = {}
    last_game = None

    for records in store.chunks(number):
        total.add(records)
        faults.add(records)
        if layouts:
            layouts.add(records)
        if by_suite:
            for suite in {record.suite for record in records} & by_suite.keys():
                by_suite[suite].add([record for record in records if record.suite == suite])
        if setup.games <= FEW_LAYOUTS * setup.repeat:
            for record in records:
                key = LayoutKey(record.layout_index, record.layout_name)
                by_layout.setdefault(key, ScoreKeeper(setup.repeat, setup.copies)).add([record])
        _note_first_losses(records, first_losses)
        last_game = records[-1]

    has_one_layout = setup.games == setup.repeat
    return Tally(
        suites=setup.suites,
        total=total.score(),
        by_suite={suite: keeper.score() for suite, keeper in by_suite.items()},
        by_layout={key: keeper.score() for key, keeper in by_layout.items()},
        faults=faults.faults(),
        first_losses=tuple(first_losses.values()),
        game_to_draw=next(iter(first_losses.values()), last_game) if has_one_layout else None,
        layouts=layouts,
    )


def _note_first_losses(records: Sequence[GameRecord], first_losses: dict[int, GameRecord]) -> None:
    """Add lost games to `first_losses`, one for each layout, until it is full. The games come in layout order."""
    for record in records:
        if len(first_losses) == _LOSSES_KEPT:
            return
        if record.outcome != "won":
            first_losses.setdefault(record.layout_index, record)
