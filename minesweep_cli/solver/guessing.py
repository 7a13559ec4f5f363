"""This module chooses a guess when no cell is safe.

The odds that it uses are exact, but which guess wins most games is usually an estimate. The twin in C is
`kernel/guessing.h`.
"""

from contextlib import suppress
from heapq import nsmallest
from typing import NamedTuple

from minesweep_cli.solver.budget import Budget, BudgetExceeded, ImpossiblePosition
from minesweep_cli.solver.endgame import perfect_guess
from minesweep_cli.solver.odds import Odds
from minesweep_cli.solver.position import Position
from minesweep_cli.solver.tosses import toss_bonuses, unavoidable_guess


class Effort(NamedTuple):
    """Holds the settings of the search for the best guess.

    The C kernel reads the fields in order, so their order must not change.
    """

    # The whole game tree is searched once no more than this many arrangements of mines remain.
    endgame_arrangements: int = 4000
    # That search may take this many steps for each cell of the board, as a longer game can afford a longer search.
    endgame_steps: int = 1000
    # Cells that touch no clue are considered if their chance to be safe is at least this share of the safest cell's.
    shortlist: float = 0.8
    # At most this many of the candidate guesses are cells that touch no clue.
    interior_cells: int = 6
    # The look-ahead tries at most this many candidate guesses.
    candidates: int = 24
    # Having to guess again loses this share of a position's worth, on top of the risk of that guess.
    stuck: float = 0.05
    # This is the assumed chance that opening a safe cell proves no other cell safe.
    dead_end: float = 0.3
    # In the estimated risk of the next guess, the second safest cell has this weight, and the safest has the rest.
    second_best: float = 0.2
    # A coin toss is a set of cells in which no clue can ever tell two placings of mines apart. A possible toss is
    # considered if it needs at most this many more mines around it. With 0, no toss is considered.
    toss_mines: int = 0


EFFORTS = {
    "normal": Effort(),
    "high": Effort(
        endgame_arrangements=20_000,
        endgame_steps=8000,
        interior_cells=16,
        candidates=48,
        stuck=0.025,
        dead_end=0.2,
        second_best=0.4,
        toss_mines=3,
    ),
}
_MAX_MINES = 2000  # With more mines left there is no look-ahead, as comparing positions would take huge integers.


def best_guess(position: Position, budget: Budget, effort: Effort) -> int:
    """Return the best cell to guess.

    The position must have no provably safe cell, and all its provable mines must be marked already.
    """
    odds = Odds(position, budget)
    if position.mines_left > _MAX_MINES:
        return candidate_guesses(position, odds, effort)[0]
    if odds.arrangement_count <= effort.endgame_arrangements:
        with suppress(BudgetExceeded):
            cell = perfect_guess(position, odds, Budget(effort.endgame_steps * len(position.state))).cell
            return odds.safest(position) if cell is None else cell
    cell = unavoidable_guess(position)
    if cell is not None:
        return cell
    return _look_ahead(position, odds, budget, effort)


def _look_ahead(position: Position, odds: Odds, budget: Budget, effort: Effort) -> int:
    """Rate each candidate guess by looking one move ahead, and return the guess with the highest rating.

    If the budget runs out, return the best guess found so far.
    """
    candidates = candidate_guesses(position, odds, effort)
    best, best_worth = candidates[0], 0.0
    with suppress(BudgetExceeded):
        if effort.toss_mines:
            bonuses = toss_bonuses(position, odds, candidates, budget, effort.toss_mines)
        else:
            bonuses = dict.fromkeys(candidates, 1.0)
        for cell, bonus in bonuses.items():
            worth = bonus * _worth(position, odds, cell, best_worth / bonus, budget, effort)
            if worth > best_worth:
                best, best_worth = cell, worth
    return best


def candidate_guesses(position: Position, odds: Odds, effort: Effort) -> list[int]:
    """Return the guesses that are worth a closer look, safest first.

    Among equally safe cells, those with the fewest unknown neighbours come first, as they most often show a 0.
    """
    risks = dict(odds.frontier)
    least_risk = min([*risks.values(), odds.interior_risk])
    if 1 - odds.interior_risk >= effort.shortlist * (1 - least_risk):
        risks.update(dict.fromkeys(_interior_candidates(position, odds, effort), odds.interior_risk))
    ranked = sorted((risk, len(position.unknown_around(cell)), cell) for cell, risk in risks.items())
    return [cell for _, _, cell in ranked[: effort.candidates]]


def _interior_candidates(position: Position, odds: Odds, effort: Effort) -> list[int]:
    """Return a few guesses of different kinds from the interior, which is the unknown cells that touch no clue.

    Two interior cells are of one kind if they have equally many unknown neighbours, and the same neighbours among the
    cells that touch a clue. Opening either would reveal about the same, so one cell of each kind is enough. The kinds
    with the fewest interior neighbours are preferred.
    """
    cell_of_kind: dict[tuple[int, frozenset[int]], int] = {}
    frontier = frozenset(odds.frontier)
    for cell in odds.interior_cells(position):
        around = position.unknown_around(cell)
        cell_of_kind.setdefault((len(around), frontier.intersection(around)), cell)

    def interior_neighbours(kind: tuple[int, frozenset[int]]) -> int:
        unknown_neighbours, on_frontier = kind
        return unknown_neighbours - len(on_frontier)

    return [cell_of_kind[kind] for kind in nsmallest(effort.interior_cells, cell_of_kind, key=interior_neighbours)]


def _worth(position: Position, odds: Odds, cell: int, to_beat: float, budget: Budget, effort: Effort) -> float:
    """Estimate the chance that a guess on `cell` is safe and lets the player make progress.

    The estimate comes from solving the position once for each count that the cell could show. Return 0 as soon as it is
    clear that the estimate cannot exceed `to_beat`.
    """
    untried = 1 - odds.risk(cell)  # This is the chance of all the counts that have not been tried yet.
    worth = 0.0
    possible_counts = 0
    known_mines = position.mines_around(cell)
    for count in range(known_mines, known_mines + len(position.unknown_around(cell)) + 1):
        if worth + untried <= to_beat:
            return 0.0
        if untried < 1e-9:
            break
        after = position.copy()
        try:
            after.see([(cell, count)])
            odds_after = Odds(after, budget)
        except ImpossiblePosition:
            continue
        chance = odds_after.arrangement_count / odds.arrangement_count
        untried -= chance
        possible_counts += 1
        worth += chance * _prospect(odds_after, len(after.safe) + len(odds_after.safe), effort)
    # A cell that can show only one count tells nothing, so opening it is a risk for no gain.
    return worth if possible_counts > 1 else worth / 100


def _prospect(odds: Odds, safe_cells: int, effort: Effort) -> float:
    """Rate the position after a guess, where 1 means that no further guess will be needed.

    The rating is 1 minus the expected cost of the next guess. Each safe cell in the position makes that guess less
    likely to be needed, and so lowers its expected cost.
    """
    if odds.arrangement_count == 1:
        return 1.0
    risks = [odds.interior_risk, odds.interior_risk]
    for risk, cells in odds.groups:
        if risk:
            risks.append(risk)
            if len(cells) > 1:  # The safest cell and the second safest may be in the same group.
                risks.append(risk)
    least, second_least = sorted(risks)[:2]
    next_risk = min(least + effort.second_best * (second_least - least), 2 / 3)
    worth_when_stuck = (1 - next_risk) * (1 - effort.stuck)
    return 1 - (1 - worth_when_stuck) * effort.dead_end**safe_cells
