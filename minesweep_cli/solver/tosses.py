"""This module finds coin tosses: cells in which mines can lie in two ways that no later clue can tell apart.

The twin in C is `kernel/tosses.h`.
"""

from itertools import combinations

from minesweep_cli.solver.position import MINE, Position


def unavoidable_guess(position: Position) -> int | None:
    """Return a guess that no later information can improve, or None if none is found.

    Making such a guess first costs nothing, and the count that it shows may help elsewhere.
    """
    cell = _guess_in_a_pair(position)
    if cell is None:
        cell = _guess_in_a_chain(position)
    return cell


def _guess_in_a_pair(position: Position) -> int | None:
    """Find a pair of cells that no other cell's count can tell apart, and return the first cell of the pair.

    Both cells must touch the same clue, which needs one more mine, so the pair holds at most one mine. Either both
    cells are safe, or choosing between them is a 50:50 guess. Return None if there is no such pair.
    """
    state, steps = position.state, position.steps
    witnesses: dict[int, set[int]] = {}  # A cell's witnesses are its neighbours that show a count, or may yet show one.
    for _, (cells, need) in sorted(position.clues.items()):
        if need == 1:
            for cell in cells - witnesses.keys():
                witnesses[cell] = {cell + step for step in steps[cell] if state[cell + step] != MINE}
            for first, second in combinations(sorted(cells), 2):
                witnesses_of_only_one = witnesses[first] ^ witnesses[second]
                if witnesses_of_only_one <= {first, second}:
                    return first
    return None


def _guess_in_a_chain(position: Position) -> int | None:
    """Return a cell from a chain of cells that forces a 50:50 guess, or None if there is no such chain.

    Two cells are linked if a clue says that exactly one of them is a mine. Along a chain of links, mines and safe cells
    alternate. So the chain splits into two sets of cells, called its sides, and one side holds all its mines. The guess
    is forced if both sides have equally many cells, and if no cell outside the chain can tell the sides apart.
    """
    links: dict[int, list[int]] = {}
    for cells, _ in position.clues.values():
        if len(cells) == 2:
            for cell in cells:
                links.setdefault(cell, []).extend(cells - {cell})
    while links:
        chain = [min(links)]
        sides = {chain[0]: 1}  # The two sides are +1 and -1.
        for cell in chain:  # The list grows during the loop.
            for other in links.pop(cell):
                if other not in sides:
                    sides[other] = -sides[cell]
                    chain.append(other)
        if sum(sides.values()) == 0 and not _has_a_witness(position, sides):
            return chain[0]
    return None


def _has_a_witness(position: Position, sides: dict[int, int]) -> bool:
    """Tell whether the count of some cell outside a chain could reveal where the chain's mines are.

    A chain is a set of cells in which mines and safe cells alternate. `sides` maps each of its cells to +1 or -1, and
    the mines are either all the +1 cells or all the -1 cells.
    """
    difference: dict[int, int] = {}
    for cell, side in sides.items():
        for step in position.steps[cell]:
            difference[cell + step] = difference.get(cell + step, 0) + side
    return any(difference[cell] and cell not in sides and position.state[cell] != MINE for cell in difference)
