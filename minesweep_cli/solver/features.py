"""This module describes a position by a few dozen numbers, its features, from which `network.py` rates it.

A cell is undecided if its risk is above 0 and below 1. Its doubt is `risk * (1 - risk)`, which is largest for a 50:50
cell. Most sums pass through `_damped`, so that one scale serves boards of all sizes.

The weights in `weights.txt` are fitted to these features in this order, so any change here needs a new fit. The twin in
C is `kernel/features.h`.
"""

from math import log2, sqrt
from typing import NamedTuple

from minesweep_cli.solver.odds import Odds
from minesweep_cli.solver.position import Position

_MOST_ARRANGEMENTS = 2**30  # Beyond this, the size of the interior says more than the number of arrangements does.
_LOW_RISK = 0.15


class Surroundings(NamedTuple):
    """Describes one hidden cell and its eight neighbours."""

    place: int
    risk: float
    walls: int  # This many neighbours are proven mines or lie off the board.
    undecided: int  # This many neighbours are undecided. The fields below speak of those neighbours alone.
    interior: int  # This many of them touch no clue.
    all_safe: float  # This estimates the chance that none of them is a mine, as if they were independent.
    all_mines: float  # This estimates the chance that all of them are mines.
    doubt: float  # This is the sum of their doubts.


class RiskMap:
    """Holds the risk of every cell, inside a border of mines that spares all checks for the edge of the board.

    A place is the index of a cell in this larger board.
    """

    def __init__(self, position: Position, odds: Odds) -> None:
        self.rows, self.cols = position.rows, position.cols
        self.stride = stride = position.cols + 2
        self.steps = (-stride - 1, -stride, -stride + 1, -1, 1, stride - 1, stride, stride + 1)
        risk_by_state = (odds.interior_risk, 0.0, 0.0, 1.0)
        self.risks = [1.0] * (stride + 1)
        for first in range(0, len(position.state), position.cols):
            self.risks += [risk_by_state[state] for state in position.state[first : first + position.cols]]
            self.risks += (1.0, 1.0)
        self.risks += [1.0] * (stride - 1)
        self.on_frontier = set()
        for cell, risk in odds.frontier.items():
            self.risks[self.place_of(cell)] = risk
            self.on_frontier.add(self.place_of(cell))

    def place_of(self, cell: int) -> int:
        return cell + 2 * (cell // self.cols) + self.stride + 1

    def is_interior(self, place: int) -> bool:
        """Tell whether a place holds an undecided cell that touches no clue."""
        return 0 < self.risks[place] < 1 and place not in self.on_frontier

    def surroundings(self, cell: int) -> Surroundings:
        place = self.place_of(cell)
        walls = undecided = interior = 0
        all_safe = all_mines = 1.0
        doubt = 0.0
        for step in self.steps:
            risk = self.risks[place + step]
            if risk == 1:
                walls += 1
            elif risk:
                undecided += 1
                interior += place + step not in self.on_frontier
                all_safe *= 1 - risk
                all_mines *= risk
                doubt += risk * (1 - risk)
        return Surroundings(place, self.risks[place], walls, undecided, interior, all_safe, all_mines, doubt)


def features_of(position: Position, odds: Odds) -> list[float]:
    """Return the features of a position, which may have safe cells that are not open yet."""
    risk_map = RiskMap(position, odds)
    regions = []
    for region in odds.regions:
        cells = [cell for group in region.groups for cell in group if 0 < odds.frontier[cell] < 1]
        regions.append([risk_map.surroundings(cell) for cell in cells])
    frontier = [each for region in regions for each in region]
    safe = [risk_map.surroundings(cell) for cell in (*position.safe, *odds.safe)]
    beside_safe = {each.place + step for each in safe for step in risk_map.steps}
    return [
        *_of_the_interior(risk_map, odds),
        *_of_the_frontier(frontier, odds),
        *_of_the_regions(regions, beside_safe),
        *_of_the_safe_cells(safe, sum(map(risk_map.is_interior, beside_safe))),
        *_of_the_next_guess(frontier, odds, is_stuck=not safe),
        *_of_the_tosses(risk_map, frontier),
    ]


def _damped(amount: float) -> float:
    return log2(1 + amount)


def _of_the_interior(risk_map: RiskMap, odds: Odds) -> list[float]:
    """Describe how much of the game is left. A coin toss takes about four mines around it, or two at an edge."""
    size = odds.interior_size if 0 < odds.interior_risk < 1 else 0
    density = odds.interior_risk if size else 0.0
    top_left, bottom_left = risk_map.stride + 1, risk_map.rows * risk_map.stride + 1
    across = risk_map.cols - 1
    corners = [top_left, top_left + across, bottom_left, bottom_left + across]
    edges = [corner + x for corner in (top_left, bottom_left) for x in range(risk_map.cols)]
    edges += [left + x for left in range(top_left, bottom_left + 1, risk_map.stride) for x in (0, across)]
    return [
        log2(min(odds.arrangement_count, _MOST_ARRANGEMENTS)) / 10,
        _damped(size),
        5 * density,
        _damped(5 * size * density**4),
        _damped(sum(map(risk_map.is_interior, edges)) * density**2),
        sum(map(risk_map.is_interior, corners)),
    ]


def _of_the_frontier(frontier: list[Surroundings], odds: Odds) -> list[float]:
    """Describe how much doubt the frontier holds, and how hard that is to clear up from the interior."""
    mines = low_risk = enclosed = walled = 0.0
    doubt_by_interior = [0.0, 0.0, 0.0, 0.0]  # These are for cells with 0, 1, 2 and more neighbours in the interior.
    for each in frontier:
        doubt = each.risk * (1 - each.risk)
        mines += each.risk
        low_risk += max(0, 1 - each.risk / _LOW_RISK)
        enclosed += doubt * each.all_mines
        walled += doubt * each.walls**2 / 16
        doubt_by_interior[min(each.interior, 3)] += doubt
    doubt_of_lone_cells = sum(risk * (1 - risk) for risk, cells in odds.groups if len(cells) == 1)
    bits = sum(log2(region.arrangement_count) for region in odds.regions)
    amounts = [len(frontier), mines, low_risk, enclosed, walled, *doubt_by_interior, doubt_of_lone_cells, bits]
    return list(map(_damped, amounts))


def _of_the_regions(regions: list[list[Surroundings]], beside_safe: set[int]) -> list[float]:
    """Describe the regions that a safe cell may soon clear up, and those that may each need a guess."""
    doubt_within_reach = risk_out_of_reach = 0.0
    for region in regions:
        reached = sum(each.place in beside_safe for each in region)
        if reached:
            doubt_within_reach += sum(each.risk * (1 - each.risk) for each in region) / (1 + reached)
        elif region:
            risk_out_of_reach += min(each.risk for each in region)
    return [_damped(doubt_within_reach), _damped(risk_out_of_reach)]


def _of_the_safe_cells(safe: list[Surroundings], interior_in_reach: int) -> list[float]:
    """Describe how likely the safe cells are to lead on. One without an undecided neighbour can tell nothing."""
    telling = [each for each in safe if each.undecided]
    none_settles_its_neighbours = 1.0
    for each in telling:
        none_settles_its_neighbours *= 1 - each.all_safe - each.all_mines
    return [
        min(len(telling), 1),
        _damped(len(telling)),
        _damped(sum(each.interior > 0 for each in telling)),
        _damped(interior_in_reach),
        max((each.all_safe for each in telling), default=0),
        _damped(sum(each.all_safe for each in telling)),
        _damped(sum(each.doubt for each in telling)),
        none_settles_its_neighbours,
    ]


def _of_the_next_guess(frontier: list[Surroundings], odds: Odds, is_stuck: bool) -> list[float]:
    """Describe the safest guesses that can tell something. No risk counts as higher than the interior's, or 60%."""
    highest = min(odds.interior_risk or 1, 0.6)
    telling = [each for each in frontier if each.undecided]
    least, second_least = sorted([highest, highest, *(each.risk for each in telling)])[:2]
    second_least_group = sorted([highest, highest, *(risk for risk, _ in odds.groups if risk)])[1]
    least_beside_interior = min([0.6, *(each.risk for each in telling if each.interior)])
    fewest_interior_neighbours = min((each.interior for each in telling if each.risk == least), default=3)
    risks = [least, second_least, second_least_group, least_beside_interior, least if is_stuck else 0]
    return [*(5 * risk for risk in risks), fewest_interior_neighbours / 3]


def _of_the_tosses(risk_map: RiskMap, frontier: list[Surroundings]) -> list[float]:
    """Describe the coin tosses that may arise on the frontier, in a pair of cells or in a square of four."""
    risks, down = risk_map.risks, risk_map.stride
    pairs = possible_pairs = even_pairs = squares = 0.0
    for each in frontier:
        for along, across in (1, down), (down, 1):
            chance = _chance_of_a_pair(risks, each.place, along, across)
            pairs += chance
            possible_pairs += sqrt(chance)
            even_pairs += chance if each.risk == 0.5 else 0
        # A square that may be a coin toss has its top left cell or its bottom right cell on the frontier.
        squares += _chance_of_a_square(risks, each.place, down)
        if risk_map.is_interior(each.place - down - 1):
            squares += _chance_of_a_square(risks, each.place - down - 1, down)
    return [2 * pairs, _damped(possible_pairs), 2 * even_pairs, 2 * squares]


def _chance_of_a_pair(risks: list[float], first: int, along: int, across: int) -> float:
    """Estimate the chance that two cells hold one mine, and that the three cells beyond each end are all mines."""
    second = first + along
    chance = _chance_of_either_way(risks[first], risks[second])
    if chance:
        for beyond in first - along, second + along:
            chance *= risks[beyond - across] * risks[beyond] * risks[beyond + across]
    return chance


def _chance_of_a_square(risks: list[float], top: int, down: int) -> float:
    """Estimate the chance that a square holds two mines on a diagonal, and that a mine lies beyond each corner."""
    bottom = top + down
    chance = _chance_of_either_way(risks[top], risks[top + 1], risks[bottom], risks[bottom + 1])
    if chance:
        chance *= risks[top - down - 1] * risks[top - down + 2] * risks[bottom + down - 1] * risks[bottom + down + 2]
    return chance


def _chance_of_either_way(*risks: float) -> float:
    """Estimate the chance that cells with these risks hold their mines in one of the two ways of a coin toss."""
    return 2 * min(min(risks), 1 - max(risks))
