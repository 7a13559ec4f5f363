"""Chooses a guess where no cell is safe. The odds are exact; which guess wins most is an estimate."""

from contextlib import suppress
from heapq import nsmallest

from minesweep_cli.solver.coin_tosses import unavoidable_guess
from minesweep_cli.solver.endgame import perfect_guess
from minesweep_cli.solver.errors import Budget, BudgetExceeded, ImpossiblePosition
from minesweep_cli.solver.odds import Odds
from minesweep_cli.solver.position import Position

ENDGAME_LAYOUTS = 4000
ENDGAME_STEPS = 1000  # for each cell of the board: a longer game can afford a longer search
SHORTLIST = 0.8  # of the safest cell's safety
INTERIOR_CELLS = 6
STUCK = 0.05  # what being stuck costs, beyond the risk of the next guess
DEAD_END = 0.3  # the chance that a safe cell leads to no other
SECOND_BEST = 0.2  # the weight of the second safest cell in a position's safety
_MAX_CANDIDATES = 24
_MAX_MINES = 2000  # beyond this, weighing one position against another takes huge integers


def best_guess(position: Position, budget: Budget) -> int:
    """For a settled position with no safe cell."""
    odds = Odds(position, budget)
    if position.mines_left > _MAX_MINES:
        return _candidates(position, odds)[0]
    if odds.layouts <= ENDGAME_LAYOUTS:
        with suppress(BudgetExceeded):
            cell, _ = perfect_guess(position, odds, Budget(ENDGAME_STEPS * len(position.state)))
            return odds.safest(position) if cell is None else cell
    if (cell := unavoidable_guess(position)) is not None:
        return cell
    candidates = _candidates(position, odds)
    best, best_worth = candidates[0], 0.0
    with suppress(BudgetExceeded):
        for cell in candidates:
            if (worth := _worth(position, odds, cell, best_worth, budget)) > best_worth:
                best, best_worth = cell, worth
    return best


def _candidates(position: Position, odds: Odds) -> list[int]:
    """The safest cells, and among equals those with fewest unknown neighbours, which most often show a 0."""
    risks = dict(odds.frontier)
    least = min([*risks.values(), odds.interior_risk])
    if 1 - odds.interior_risk >= SHORTLIST * (1 - least):
        risks.update(dict.fromkeys(_interior_candidates(position, odds), odds.interior_risk))
    ranked = sorted((risk, len(position.unknown_around(cell)), cell) for cell, risk in risks.items())
    return [cell for _, _, cell in ranked[:_MAX_CANDIDATES]]


def _interior_candidates(position: Position, odds: Odds) -> list[int]:
    """One cell for each kind of neighbourhood: those of a kind tell the same, but for where."""
    kinds: dict[tuple[int, frozenset[int]], int] = {}
    frontier = frozenset(odds.frontier)
    for cell in odds.interior_cells(position):
        around = position.unknown_around(cell)
        kinds.setdefault((len(around), frontier.intersection(around)), cell)
    return [kinds[kind] for kind in nsmallest(INTERIOR_CELLS, kinds, key=lambda kind: kind[0] - len(kind[1]))]


def _worth(position: Position, odds: Odds, cell: int, to_beat: float, budget: Budget) -> float:
    """The chance to survive this guess and to get going after it; 0 as soon as that cannot pass `to_beat`."""
    unseen, worth, shown = 1 - odds.risk(cell), 0.0, 0
    known = position.mines_around(cell)
    for count in range(known, known + len(position.unknown_around(cell)) + 1):
        if worth + unseen <= to_beat:
            return 0.0
        if unseen < 1e-9:
            break
        then = position.copy()
        try:
            then.see([cell << 4 | count])
            odds_then = Odds(then, budget)
        except ImpossiblePosition:
            continue
        chance = odds_then.layouts / odds.layouts
        unseen -= chance
        shown += 1
        worth += chance * _prospect(odds_then, len(then.safe) + len(odds_then.safe))
    # A cell that can show only one count is a risk for nothing.
    return worth if shown > 1 else worth / 100


def _prospect(odds: Odds, safe_cells: int) -> float:
    """1 for a position that flows on; less by the risk of its next guess, times the chance to need one."""
    if odds.layouts == 1:
        return 1.0
    risks = [risk for risk, cells in odds.groups for _ in cells[:2] if risk] + [odds.interior_risk] * 2
    first, second = sorted(risks)[:2]
    when_stuck = (1 - min(first + SECOND_BEST * (second - first), 2 / 3)) * (1 - STUCK)
    return 1 - (1 - when_stuck) * DEAD_END**safe_cells
