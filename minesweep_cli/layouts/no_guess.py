"""No-guess boards, by rejection: a board is the first of its own uniform candidates that passes.

A candidate is rejected only on proof, so no budget or tuning of the solver can change what a seed stands for.
"""

from functools import lru_cache
from typing import NamedTuple

from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.generate import random_order
from minesweep_cli.solver.budget import BudgetExceeded
from minesweep_cli.solver.deduction import REASONING_NAMES, Reasoning, has_coin_toss, verdict_on
from minesweep_cli.text import count

# Work is counted from the boards alone, so a search ends at the same candidate on every machine.
MAX_WORK = 4_000_000  # a few seconds
_MIN_CANDIDATES = 8  # however large the board
_PATIENCE = 8  # later boards search this many times longer: a run that has begun should not fail by bad luck


class Wanted(NamedTuple):
    rows: int
    cols: int
    mines: int
    seed: int
    start: int
    hardest: Reasoning | None = None  # None takes any

    def candidate(self, index: int, attempt: int) -> Layout:
        rows, cols, mines, seed, start, _ = self
        order = random_order(f"no-guess {rows} {cols} {mines} {seed} {index} {attempt}", rows * cols, mines + 9)
        moved = Layout(rows, cols, order[:mines], None, "opening", order[mines:]).mines_after(start)
        return Layout(rows, cols, moved, start)

    def error(self, index: int, problem: str) -> InputError:
        return InputError(f"no-guess board {index + 1:,} of {self.rows}×{self.cols}/{self.mines}: {problem}")


@lru_cache(maxsize=256)  # every controller of a tournament asks for the same boards
def search(wanted: Wanted, index: int) -> Layout:
    patience = _PATIENCE if index else 1
    tried = work = trivial = other_kind = 0
    while work < MAX_WORK * patience or tried < _MIN_CANDIDATES * patience:
        layout = wanted.candidate(index, tried)
        tried += 1
        work += 20 + wanted.mines + wanted.rows * wanted.cols // 64
        if has_coin_toss(layout):
            continue
        try:
            found = verdict_on(layout)
        except BudgetExceeded:
            problem = (
                "a candidate is too hard for the solver to judge; use fewer mines, a smaller board or another seed"
            )
            raise wanted.error(index, problem) from None
        work += 60 + found.opened * (16 if found.hardest else 2)
        if not found.no_guess:
            work += 400
        elif found.hardest is None:
            trivial += 1
        elif wanted.hardest in (None, found.hardest):
            return layout
        else:
            other_kind += 1
    raise wanted.error(
        index, f"gave up after {count(tried, 'candidate')}, {_cause(wanted, tried, trivial, other_kind)}"
    )


def _cause(wanted: Wanted, tried: int, trivial: int, other_kind: int) -> str:
    if wanted.hardest and other_kind:
        kind = REASONING_NAMES[wanted.hardest]
        return f"since none has {kind} as its hardest reasoning; ask for another kind, size or number of mines"
    if trivial * 2 > tried:
        return "since the start alone wins such boards; use more mines, or a larger board if they fill it"
    density = wanted.mines / (wanted.rows * wanted.cols)
    return f"since with mines on {density:.0%} of the cells such boards force a guess; use fewer mines"
