"""Defines `Comparison`, which holds everything that a report shows when it compares two controllers.

The two are called the candidate and the baseline. `judging.py` makes a Comparison from their stored games.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import isclose
from pathlib import Path
from typing import NamedTuple

from minesweep_cli.results.setup import Setup
from minesweep_cli.results.stored_controller import StoredController
from minesweep_cli.stats.paired import ALPHA, PairedTest
from minesweep_cli.stats.sequential import Verdict
from minesweep_cli.verdicts.faults import Faults
from minesweep_cli.verdicts.games import without_its_board
from minesweep_cli.verdicts.gates import GateFinding, Gates, failures_among
from minesweep_cli.verdicts.pairs import GamePair, Pair, SharedLayouts
from minesweep_cli.verdicts.score import Score
from minesweep_cli.verdicts.tally import LayoutKey
from minesweep_cli.verdicts.timing import Timing

# If the layouts run out before a sequential test decides, a difference counts only below this p-value. It is stricter
# than ALPHA, because the test has already used up most of the allowed chance of a false alarm.
ALPHA_AT_THE_CAP = 0.01


@dataclass(frozen=True, kw_only=True)
class Side:
    """Holds one of the two compared controllers, and its figures on the boards that are compared."""

    name: str
    controller: StoredController
    setup: Setup  # This describes the run in which the controller played.
    path: Path | None  # This is the results file that holds its games, if there is one.
    score: Score
    by_layout: Mapping[LayoutKey, Score]  # This is empty unless few boards are compared.
    faults: Faults
    # These two are means over the boards that both controllers won, or over all boards if there is no such board.
    moves: float
    seconds: float
    left_out: int  # This many layouts of its run are not compared, because one of the two has not finished them.


class PairSource(NamedTuple):
    """Reads the compared games from their stores, which must still be open."""

    shared: SharedLayouts
    counted: frozenset[int] | None  # A sequential test took only these layouts. Without one, all shared layouts count.
    has_boards: bool = True  # If this is false, each game comes as `without_its_board` gives it.

    def pairs(self) -> Iterator[Pair]:
        for pair in self.shared.boards(self.counted):
            if self.has_boards:
                yield pair
            else:
                yield Pair(list(map(without_its_board, pair.baseline)), list(map(without_its_board, pair.candidate)))


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """Holds the result of comparing a candidate controller with a baseline controller.

    Every difference is the candidate's figure minus the baseline's.
    """

    baseline: Side
    candidate: Side
    paired: PairedTest
    both_won: int  # This counts the boards on which both won every game.
    is_adjusted: bool  # The difference and the verdict have luck taken out.
    margin: float | None  # This is set if a sequential test judges the two.
    early_verdict: Verdict | None  # This is set if that test decided before the layouts ran out.
    were_timed_alike: bool
    timing: Timing
    # The moves at which the two part would give away mines of secret boards, which the user has not asked to show.
    has_secret_moves: bool
    gates: Gates
    source: PairSource

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.baseline, self.candidate

    @property
    def verdict(self) -> Verdict:
        if self.early_verdict:
            return self.early_verdict
        if self.paired.p_value >= (ALPHA_AT_THE_CAP if self.margin else ALPHA):
            return "inconclusive"
        return "better" if self.paired.difference > 0 else "worse"

    @property
    def within_margin(self) -> bool:
        """Tell whether a sequential test found that the two win rates differ by less than the test's margin."""
        return self.early_verdict == "inconclusive"

    @property
    def wins_tie(self) -> bool:
        """Tell whether the two won equally often, or a sequential test found them to be within its margin."""
        if self.verdict != "inconclusive":
            return False
        return self.within_margin or isclose(self.baseline.score.win_rate, self.candidate.score.win_rate)

    @property
    def slowdown(self) -> float | None:
        """Return the candidate's time as a multiple of the baseline's."""
        return self.candidate.seconds / self.baseline.seconds if self.baseline.seconds else None

    @property
    def unfinished(self) -> int:
        """Return how many planned layouts at least one of the two controllers has not finished."""
        if self.source.shared.have_the_same_plan:
            return max(self.baseline.left_out, self.candidate.left_out)
        return self.baseline.left_out + self.candidate.left_out

    @property
    def of_different_layouts(self) -> bool:
        """Tell whether the controllers' runs had different layouts, so that only the shared layouts are compared."""
        return not self.source.shared.have_the_same_plan and self.unfinished > 0

    @property
    def findings(self) -> dict[str, GateFinding]:
        """Return what each gate found, by the gate's name. Where the results are unfinished, no gate passes."""
        candidate = self.candidate
        findings = self.gates.on_time(candidate.name, self.slowdown, were_timed_alike=self.were_timed_alike)
        findings |= self.gates.on_score(candidate.name, candidate.score)
        are_current = not any(side.controller.age for side in self.sides)
        if unfinished := self.gates.on_missing(self.unfinished, "layout", "both", can_be_played=are_current):
            return unfinished | {gate: finding for gate, finding in findings.items() if not finding.passed}
        return findings

    @property
    def failures(self) -> dict[str, str]:
        """Return the reason for each gate that fails, by the gate's name."""
        return failures_among(self.findings)

    def passes(self) -> list[str]:
        """Say, for each gate that the user set and that passes, what it found."""
        return [finding.text for finding in self.findings.values() if finding.passed]

    @property
    def passed(self) -> bool:
        return self.verdict != "worse" and not self.failures

    @property
    def has_repeats(self) -> bool:
        """Tell whether a controller played some board more than once."""
        return any(side.score.games > side.score.boards for side in self.sides)

    @property
    def suites(self) -> list[str]:
        """Return the names of the suites that are compared."""
        in_both = [suite for suite in self.candidate.setup.suites if suite in self.baseline.setup.suites]
        if in_both and not self.source.shared.have_the_same_plan:
            return in_both
        return self.candidate.setup.suites

    @property
    def allows_network(self) -> bool:
        return any(side.setup.settings["allow_network"] for side in self.sides)

    @property
    def isolation(self) -> str:
        """Return the weakest isolation that any game of either run had."""
        weakest = self.baseline.setup.with_isolation(self.candidate.setup.settings["isolation"])
        return str(weakest.settings["isolation"])

    @property
    def could_be_adjusted(self) -> bool:
        """Tell whether `--adjust-luck` was not used for this comparison, although it would work on these boards."""
        return not self.is_adjusted and all(side.setup.uniform for side in self.sides)

    def differing(self) -> Iterator[Pair]:
        """Yield the games on each board that one controller won more often than the other, in order."""
        return (pair for pair in self.source.pairs() if pair.gain)

    def differing_games(self, most: int) -> tuple[list[GamePair], list[GamePair]]:
        """Return a win and a loss on each of the first `most` boards on which the baseline did better.

        The second list holds the same for the candidate.
        """
        wanted = min(most, self.paired.only_first) + min(most, self.paired.only_second)
        baseline_wins: list[GamePair] = []
        candidate_wins: list[GamePair] = []
        if not wanted:
            return baseline_wins, candidate_wins
        for pair in self.differing():
            wins = candidate_wins if pair.gain > 0 else baseline_wins
            if len(wins) < most:
                wins.append(pair.win_and_loss())
            if len(baseline_wins) + len(candidate_wins) == wanted:
                break
        return baseline_wins, candidate_wins
