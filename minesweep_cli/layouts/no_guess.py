"""Picks, from a stream of random candidates, the first layout that can be won without a guess.

The solver rejects a candidate only by exact reasoning, never by an estimate. So no budget or tuning of the solver can
change the boards that a seed gives.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import Layout
from minesweep_cli.solver.budget import BudgetExceeded
from minesweep_cli.solver.deduction import REASONING_NAMES, Reasoning, has_coin_toss, verdict_on
from minesweep_cli.text import count

# A search gives up after this much work, which takes a few seconds. Work is estimated from the boards and never read
# from a clock, so a search ends at the same candidate on every machine.
MAX_WORK = 4_000_000
# A search tries at least this many candidates, however large the board is.
_MIN_CANDIDATES = 8
# Searches after the first go on this many times longer, so that a run that has begun seldom fails by bad luck.
_PATIENCE = 8


@dataclass
class _Search:
    """Judges random candidates for one no-guess layout, and counts the rejections and the work done so far."""

    tried: int = 0
    work: int = 0
    # This many candidates were rejected because opening the start wins them at once.
    trivial: int = 0
    # This many candidates needed no guess, but their hardest step was not of the kind that was asked for.
    other_kind: int = 0

    def accepts(self, candidate: Layout, hardest: Reasoning | None) -> bool:
        """Tell whether winning the candidate needs some reasoning but no guess.

        If `hardest` is given, the hardest step must be of that kind of reasoning. An estimate of the time that this
        check took is added to `self.work`.
        """
        self.tried += 1
        self.work += 20 + len(candidate.mines) + candidate.rows * candidate.cols // 64
        if has_coin_toss(candidate):
            return False
        verdict = verdict_on(candidate)
        work_per_cell = 16 if verdict.hardest else 2
        self.work += 60 + verdict.opened * work_per_cell
        if not verdict.no_guess:
            self.work += 400
            return False
        if verdict.hardest is None:
            self.trivial += 1
            return False
        if hardest is not None and verdict.hardest != hardest:
            self.other_kind += 1
            return False
        return True

    def cause_of_failure(self, candidate: Layout, hardest: Reasoning | None) -> str:
        """Say why no candidate was accepted, and what the user can change."""
        if hardest and self.other_kind:
            kind = REASONING_NAMES[hardest]
            return f"since none has {kind} as its hardest reasoning; ask for another kind, size or number of mines"
        if self.trivial * 2 > self.tried:
            return "since the start alone wins such boards; use more mines, or a larger board if they fill it"
        density = len(candidate.mines) / (candidate.rows * candidate.cols)
        return f"since with mines on {density:.0%} of the cells nearly every board forces a guess; use fewer mines"


def first_without_guess(candidates: Iterator[Layout], index: int, hardest: Reasoning | None) -> Layout:
    """Return the first candidate that needs some reasoning to win, but no guess.

    `candidates` never ends, so the search gives up after a limited amount of work, and then raises InputError. `index`
    is the place of the wanted layout in its generator's series, from 0. If `hardest` is given, the hardest step must be
    of that kind of reasoning.
    """
    patience = 1 if index == 0 else _PATIENCE
    search = _Search()
    while True:
        candidate = next(candidates)
        try:
            if search.accepts(candidate, hardest):
                return candidate
        except BudgetExceeded:
            advice = "use fewer mines, a smaller board or another seed"
            raise _error(candidate, index, f"a candidate is too hard for the solver to judge; {advice}") from None
        if search.work >= MAX_WORK * patience and search.tried >= _MIN_CANDIDATES * patience:
            cause = search.cause_of_failure(candidate, hardest)
            raise _error(candidate, index, f"gave up after trying {count(search.tried, 'board')}, {cause}")


def _error(candidate: Layout, index: int, problem: str) -> InputError:
    size = f"{candidate.rows}×{candidate.cols}/{len(candidate.mines)}"
    return InputError(f"no-guess board {index + 1:,} of {size}: {problem}")
