"""Finds a guess that no later information can improve. Taking it first is free, and may tell something."""

from itertools import combinations

from minesweep_cli.solver.position import MINE, Position


def unavoidable_guess(position: Position) -> int | None:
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
