"""Chooses a guess where no cell is safe. The odds are exact; which guess wins most is an estimate."""

from contextlib import suppress
from heapq import nsmallest
from itertools import combinations
from typing import NamedTuple

from minesweep_cli.solver.budget import Budget, BudgetExceeded, ImpossiblePosition
from minesweep_cli.solver.endgame import perfect_guess
from minesweep_cli.solver.odds import Odds
from minesweep_cli.solver.position import MINE, Position


class Effort(NamedTuple):
    """The kernel reads these in this order."""

    endgame_layouts: int = 4000
    endgame_steps: int = 1000  # for each cell of the board: a longer game can afford a longer search
    shortlist: float = 0.8  # of the safest cell's safety
    interior_cells: int = 6
    candidates: int = 24
    stuck: float = 0.05  # what being stuck costs, beyond the risk of the next guess
    dead_end: float = 0.3  # the chance that a safe cell leads to no other
    second_best: float = 0.2  # the weight of the second safest cell in a position's safety
    toss_mines: int = 0  # a coin toss that lacks up to this many mines around it counts; 0 for none at all


EFFORTS = {
    "normal": Effort(),
    "high": Effort(
        endgame_layouts=20_000,
        endgame_steps=8000,
        interior_cells=16,
        candidates=48,
        stuck=0.025,
        dead_end=0.2,
        second_best=0.4,
        toss_mines=3,
    ),
}
# The shapes of a coin toss, from its top left: one of its two layouts as mines and safe cells, and then the cells that
# could tell the two apart.
_TOSSES = (
    ([(0, 0)], [(0, 1)], [(-1, -1), (0, -1), (1, -1), (-1, 2), (0, 2), (1, 2)]),
    ([(0, 0)], [(1, 0)], [(-1, -1), (-1, 0), (-1, 1), (2, -1), (2, 0), (2, 1)]),
    ([(0, 0), (1, 1)], [(0, 1), (1, 0)], [(-1, -1), (-1, 2), (2, -1), (2, 2)]),
)
_MAX_MINES = 2000  # beyond this, weighing one position against another takes huge integers


def best_guess(position: Position, budget: Budget, effort: Effort) -> int:
    """For a settled position with no safe cell."""
    odds = Odds(position, budget)
    if position.mines_left > _MAX_MINES:
        return _candidates(position, odds, effort)[0]
    if odds.layouts <= effort.endgame_layouts:
        with suppress(BudgetExceeded):
            cell, _ = perfect_guess(position, odds, Budget(effort.endgame_steps * len(position.state)))
            return odds.safest(position) if cell is None else cell
    if (cell := unavoidable_guess(position)) is not None:
        return cell
    candidates = _candidates(position, odds, effort)
    best, best_worth = candidates[0], 0.0
    with suppress(BudgetExceeded):
        bonuses = _toss_bonuses(position, odds, candidates, budget, effort)
        for cell, bonus in bonuses.items():
            if (worth := bonus * _worth(position, odds, cell, best_worth / bonus, budget, effort)) > best_worth:
                best, best_worth = cell, worth
    return best


def _candidates(position: Position, odds: Odds, effort: Effort) -> list[int]:
    """The safest cells, and among equals those with fewest unknown neighbours, which most often show a 0."""
    risks = dict(odds.frontier)
    least = min([*risks.values(), odds.interior_risk])
    if 1 - odds.interior_risk >= effort.shortlist * (1 - least):
        risks.update(dict.fromkeys(_interior_candidates(position, odds, effort), odds.interior_risk))
    ranked = sorted((risk, len(position.unknown_around(cell)), cell) for cell, risk in risks.items())
    return [cell for _, _, cell in ranked[: effort.candidates]]


def _interior_candidates(position: Position, odds: Odds, effort: Effort) -> list[int]:
    """One cell for each kind of neighbourhood: those of a kind tell the same, but for where."""
    kinds: dict[tuple[int, frozenset[int]], int] = {}
    frontier = frozenset(odds.frontier)
    for cell in odds.interior_cells(position):
        around = position.unknown_around(cell)
        kinds.setdefault((len(around), frontier.intersection(around)), cell)
    return [kinds[kind] for kind in nsmallest(effort.interior_cells, kinds, key=lambda kind: kind[0] - len(kind[1]))]


def _toss_bonuses(
    position: Position, odds: Odds, candidates: list[int], budget: Budget, effort: Effort
) -> dict[int, float]:
    """A factor for each candidate. A layout with a coin toss is half lost already, so dying in it costs half."""
    bonuses, rows, cols = dict.fromkeys(candidates, 1.0), position.rows, position.cols

    def placed(corner: int, offsets: list[tuple[int, int]]) -> list[int]:
        points = ((corner // cols + dy, corner % cols + dx) for dy, dx in offsets)
        return [y * cols + x for y, x in points if 0 <= y < rows and 0 <= x < cols]

    for corner in position.unknown_cells() if effort.toss_mines else ():
        for shape in _TOSSES:
            mines, safe, around = (placed(corner, offsets) for offsets in shape)
            lacking = [cell for cell in around if position.state[cell] != MINE]
            cells = mines + safe + lacking
            fits = len(mines + safe) == 2 * len(shape[0]) and len(lacking) <= effort.toss_mines
            if fits and not any(position.state[cell] for cell in cells) and not bonuses.keys().isdisjoint(cells):
                with suppress(ImpossiblePosition):
                    (then := position.copy()).decide(safe, mines + lacking)
                    chance = Odds(then, budget).layouts / odds.layouts
                    for cell in bonuses.keys() & cells:
                        bonuses[cell] += chance
    return bonuses


def _worth(position: Position, odds: Odds, cell: int, to_beat: float, budget: Budget, effort: Effort) -> float:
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
            then.see([(cell, count)])
            odds_then = Odds(then, budget)
        except ImpossiblePosition:
            continue
        chance = odds_then.layouts / odds.layouts
        unseen -= chance
        shown += 1
        worth += chance * _prospect(odds_then, len(then.safe) + len(odds_then.safe), effort)
    # A cell that can show only one count is a risk for nothing.
    return worth if shown > 1 else worth / 100


def _prospect(odds: Odds, safe_cells: int, effort: Effort) -> float:
    """1 for a position that flows on; less by the risk of its next guess, times the chance to need one."""
    if odds.layouts == 1:
        return 1.0
    risks = [risk for risk, cells in odds.groups for _ in cells[:2] if risk] + [odds.interior_risk] * 2
    first, second = sorted(risks)[:2]
    when_stuck = (1 - min(first + effort.second_best * (second - first), 2 / 3)) * (1 - effort.stuck)
    return 1 - (1 - when_stuck) * effort.dead_end**safe_cells


def unavoidable_guess(position: Position) -> int | None:
    """A guess that no later information can improve. Taking it first costs nothing, and may tell something."""
    return _in_a_chain(position) if (cell := _in_a_pair(position)) is None else cell


def _in_a_pair(position: Position) -> int | None:
    """Two cells that share one mine at most, and that nothing can tell apart: both safe, or a coin toss."""
    state, steps = position.state, position.steps
    watchers: dict[int, set[int]] = {}
    for _, (cells, need) in sorted(position.clues.items()):
        if need == 1:
            for cell in cells - watchers.keys():
                watchers[cell] = {cell + step for step in steps[cell] if state[cell + step] != MINE}
            for first, second in combinations(sorted(cells), 2):
                if watchers[first] ^ watchers[second] <= {first, second}:
                    return first
    return None


def _in_a_chain(position: Position) -> int | None:
    """Cells linked by "one of these two" have two layouts; it is a coin toss if all else sees both alike."""
    links: dict[int, list[int]] = {}
    for cells, _ in position.clues.values():
        if len(cells) == 2:
            for cell in cells:
                links.setdefault(cell, []).extend(cells - {cell})
    while links:
        chain = [min(links)]
        sides = {chain[0]: 1}
        for cell in chain:  # it grows as we go
            for other in links.pop(cell):
                if other not in sides:
                    sides[other] = -sides[cell]
                    chain.append(other)
        if not sum(sides.values()) and not _witnesses(position, sides):
            return chain[0]
    return None


def _witnesses(position: Position, sides: dict[int, int]) -> list[int]:
    """The cells that could tell mines on one side (+1) from mines on the other (-1)."""
    difference: dict[int, int] = {}
    for cell, side in sides.items():
        for step in position.steps[cell]:
            difference[cell + step] = difference.get(cell + step, 0) + side
    return [at for at, by in difference.items() if by and at not in sides and position.state[at] != MINE]
