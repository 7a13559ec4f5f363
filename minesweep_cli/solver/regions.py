"""This module splits a position's clues into regions, and counts the arrangements of mines in each region.

The arrangements are counted without ever being listed.

A region is a set of clues that are linked by the unknown cells that they share. Within a region, the cells that touch
exactly the same clues form a group. Only the number of mines in a group matters to those clues.

A sweep takes one group at a time, and tries each number of mines for it. A clue is unfinished while the sweep has taken
some of its groups but not all. The sweep's state is the number of mines given so far to each unfinished clue, packed
into one integer with four bits for each clue. Paths that reach the same state merge, which keeps the work small.

The result is a graph with one layer of edges for each group. It starts and ends in state 0, and each path through it
is one way to share mines among the groups. The twins in C are `kernel/regions.h` and `counts.h`.
"""

from collections.abc import Iterator, Sequence
from math import comb

from minesweep_cli.solver.budget import Budget
from minesweep_cli.solver.position import Clue, Position

# These two are plain tuples, because the inner loops make very many of them.
Edge = tuple[int, int, int]  # An edge is (the state before a group, the mines put in the group, the state after it).
Group = tuple[tuple[int, ...], list[int]]  # A group is (the indexes of the clues that it touches, its cells).

# `WAYS[cells][mines]` is the number of ways to put that many mines on that many cells.
WAYS = [[comb(cells, mines) for mines in range(cells + 1)] for cells in range(9)]
# The cache is emptied when its regions have cost this many steps. A region's steps are a fair measure of its memory.
_CACHE_STEPS = 300_000


class NoArrangement(Exception):
    """Raised when no arrangement of mines fits a region of linked clues.

    `clue` is one of the clues that were being checked when the contradiction was found.
    """

    def __init__(self, clue: Clue) -> None:
        self.clue = clue


class Region:
    """Holds the possible arrangements of mines around one set of linked clues, ignoring the board's total of mines.

    Two clues are linked if they share an unknown cell, or if both are linked to a third clue.
    """

    def __init__(self, clues: Sequence[Clue], budget: Budget) -> None:
        steps_before = budget.left
        groups = _in_sweep_order(clues)
        self.groups = [cells for _, cells in groups]
        self.layers = list(_layers(clues, groups, budget))  # Each group has one layer of edges.
        self.safe: list[int] = []  # These cells are safe in every arrangement of the region.
        self.mines: list[int] = []  # These cells are mines in every arrangement of the region.
        self.arrangement_count = self._prune()
        self.cost = steps_before - budget.left
        self._counts: Counts | None = None

    def counts(self, budget: Budget) -> "Counts":
        """Return how many arrangements the region has for each number of mines. This is computed only once."""
        if self._counts:
            budget.spend(self._counts.cost)  # A cache must not change which questions fit in a budget.
        else:
            self._counts = Counts(self, budget)
        return self._counts

    def _prune(self) -> int:
        """Drop the edges of the region's graph that lead to no complete arrangement, and return the arrangement count.

        This also adds to `safe` the cells that are never mines, and to `mines` the cells that are mines in every
        arrangement.
        """
        ahead = {0: 1}  # This maps each state after the current group to the number of ways to finish from there.
        for index in reversed(range(len(self.groups))):
            cells = self.groups[index]
            ways = WAYS[len(cells)]
            self.layers[index] = edges = [edge for edge in self.layers[index] if edge[2] in ahead]
            here: dict[int, int] = {}
            possible = 0  # Bit n is set if the group can hold n mines.
            for state, mines, after in edges:
                here[state] = here.get(state, 0) + ways[mines] * ahead[after]
                possible |= 1 << mines
            if possible == 1:
                self.safe += cells
            elif possible == 1 << len(cells):
                self.mines += cells
            ahead = here
        return ahead[0]


# A layer's tally is `(low, counts)`. For each state, `counts` holds a list of numbers of arrangements: those with `low`
# mines, those with `low + 1` mines, and so on. Each list is packed into one integer, with `slot` bits for each entry.
# Adding a mine is then a shift, and joining two parts of a region is a multiplication, which Python does quickly.
_Tally = tuple[int, dict[int, int]]


class Counts:
    """Counts a region's arrangements separately for each number of mines that they hold.

    `arrangements[i]` is the number of arrangements with `fewest + i` mines. `mined[g][i]` is how many of those have a
    mine on one given cell of group `g`.
    """

    def __init__(self, region: Region, budget: Budget) -> None:
        steps_before = budget.left
        slot = region.arrangement_count.bit_length()
        tallies = count_forwards(region, slot, budget)
        self.fewest, final = tallies.pop()
        shifts = range(0, final[0].bit_length(), slot)
        mask = (1 << slot) - 1
        self.arrangements = [final[0] >> shift & mask for shift in shifts]
        self.mined: list[list[int]] = []
        for packed in _count_mined(region, tallies, slot, self.fewest):
            self.mined.append([packed >> shift & mask for shift in shifts])
        self.cost = steps_before - budget.left


def count_forwards(region: Region, slot: int, budget: Budget) -> list[_Tally]:
    """Go through the region's groups of cells in order, and count the ways to place mines on the groups so far.

    The ways are counted separately for each state, which says how many mines each partly filled clue has been given.
    Return one `_Tally` of these counts for the point before each group, and a final one for the point after the last
    group. `slot` is the number of bits that each count takes in a packed integer.
    """
    tallies = [(0, {0: 1})]
    for cells, edges in zip(region.groups, region.layers, strict=True):
        low, counts = tallies[-1]
        ways = WAYS[len(cells)]
        following: dict[int, int] = {}
        for state, mines, after in edges:
            following[after] = following.get(after, 0) + (counts[state] * ways[mines] << mines * slot)
        tallies.append(_trimmed(low, following, slot))
        # Multiplying long integers takes quadratic time, so an edge costs more steps once they pass 2,048 bits.
        budget.spend(len(edges) * (1 + (following[after].bit_length() >> 11) ** 2))
    return tallies


def _count_mined(region: Region, tallies: list[_Tally], slot: int, fewest: int) -> list[int]:
    """For each group of cells, count the region's arrangements that have a mine on one given cell of the group.

    Each result packs several counts into one integer, with `slot` bits for each. The lowest bits count the arrangements
    with `fewest` mines, the next bits count those with one mine more, and so on.

    This function goes through the groups backwards. At each group it multiplies the ways to fill the earlier groups,
    which it pops from `tallies`, by the ways to fill the remaining groups.
    """
    mined_by_group = []
    low, ahead = 0, {0: 1}
    for cells, edges in zip(reversed(region.groups), reversed(region.layers), strict=True):
        low_behind, behind = tallies.pop()
        ways = WAYS[len(cells)]
        ways_on_other_cells = WAYS[len(cells) - 1]
        mined = 0
        here: dict[int, int] = {}
        for state, mines, after in edges:
            rest = ahead[after] << mines * slot
            here[state] = here.get(state, 0) + rest * ways[mines]
            if mines:
                mined += behind[state] * rest * ways_on_other_cells[mines - 1]
        mined_by_group.append(mined << (low_behind + low) * slot >> fewest * slot)
        low, ahead = _trimmed(low, here, slot)
    return mined_by_group[::-1]


def _trimmed(low: int, counts: dict[int, int], slot: int) -> _Tally:
    """Return `(low, counts)` with the counts packed into shorter integers, which are faster to multiply.

    Each value of `counts` packs the numbers of arrangements with `low` mines, `low + 1` mines and so on, in `slot` bits
    each. If the first few of these numbers are zero in every value, they are shifted out, and `low` is raised to match.
    """
    union = 0
    for packed in counts.values():
        union |= packed
    lowest_set_bit = (union & -union).bit_length() - 1
    empty_slots = lowest_set_bit // slot
    if not empty_slots:
        return low, counts
    return low + empty_slots, {state: packed >> empty_slots * slot for state, packed in counts.items()}


def _in_sweep_order(clues: Sequence[Clue]) -> list[Group]:
    """Group a region's cells by the clues that they touch, and return the groups in the order in which to process them.

    A clue is unfinished while some of its groups have been processed, but not all. To keep few clues unfinished at a
    time, the order always continues with the remaining groups of the unfinished clue that has the fewest groups left.
    """
    clues_of: dict[int, tuple[int, ...]] = {}
    for index, (cells, _) in enumerate(clues):
        for cell in cells:
            clues_of[cell] = (*clues_of.get(cell, ()), index)
    groups: dict[tuple[int, ...], list[int]] = {}  # The key of a group is the indexes of the clues that it touches.
    for cell in sorted(clues_of):
        groups.setdefault(clues_of[cell], []).append(cell)
    groups_left: list[list[tuple[int, ...]]] = [[] for _ in clues]
    for touching in groups:
        for index in touching:
            groups_left[index].append(touching)
    order = []
    unfinished = {0: 0}  # This maps a clue's index to how many groups it has left. The sweep begins at clue 0.
    while unfinished:
        next_clue = min(unfinished, key=unfinished.__getitem__)
        for touching in groups_left[next_clue].copy():
            order.append((touching, groups[touching]))
            for index in touching:
                groups_left[index].remove(touching)
                if groups_left[index]:
                    unfinished[index] = len(groups_left[index])
                else:
                    unfinished.pop(index, None)
    return order


def _layers(clues: Sequence[Clue], groups: list[Group], budget: Budget) -> Iterator[list[Edge]]:
    """Build the graph of a region's arrangements, and yield one list of edges for each group of cells.

    An edge is `(state before the group, mines put in the group, state after the group)`. A state says how many mines
    each partly filled clue has been given. Raise NoArrangement if no number of mines fits some group.
    """
    room = [len(cells) for cells, _ in clues]  # This counts the cells of each clue that the sweep has yet to take.
    shifts: dict[int, int] = {}  # This says where in a state the four bits of each unfinished clue lie.
    spare_shifts: list[int] = []  # Finished clues leave their bits to later ones, which keeps the states short.
    states = {0}
    for touching, cells in groups:
        size = len(cells)
        one_mine = 0  # Each mine in this group adds this to the state.
        finished = 0  # Subtracting this from the state clears the bits of the clues that this group finishes.
        bounds = []
        for index in touching:
            if index not in shifts:
                shifts[index] = spare_shifts.pop() if spare_shifts else 4 * len(shifts)
            room[index] -= size
            one_mine += 1 << shifts[index]
            bounds.append((shifts[index], clues[index][1], room[index]))
        for index in touching:
            if not room[index]:
                shift = shifts.pop(index)
                spare_shifts.append(shift)
                finished += clues[index][1] << shift
        budget.spend(len(states) * (1 + len(touching)))
        edges = []
        for state in states:  # This is the solver's hottest loop, so it avoids calls to `min`, `max` and `range`.
            fewest, most = 0, size
            for shift, need, room_left in bounds:
                need -= state >> shift & 15
                if need < most:
                    most = need
                if need - room_left > fewest:
                    fewest = need - room_left
            mines = fewest
            while mines <= most:
                edges.append((state, mines, state + mines * one_mine - finished))
                mines += 1
        if not edges:
            raise NoArrangement(clues[min(touching, key=room.__getitem__)])
        states = {edge[2] for edge in edges}
        yield edges


class _Cache(dict[frozenset[Clue], Region]):
    """Maps a set of linked clues to its solved Region. Most regions are unchanged by a move, and so can be reused."""

    steps = 0

    def keep(self, clues: frozenset[Clue], region: Region) -> None:
        if self.steps > _CACHE_STEPS:
            self.clear()
            self.steps = 0
        self[clues] = region
        self.steps += region.cost


_solved = _Cache()


def regions_of(position: Position, budget: Budget) -> Iterator[Region]:
    """Yield each region of the position, solved. Raise ImpossiblePosition if no arrangement fits one of them."""
    for linked in _linked_clues(position):
        clues = frozenset(linked)
        if region := _solved.get(clues):
            budget.spend(region.cost)  # A cache must not change which questions fit in a budget.
        else:
            try:
                region = Region(sorted(clues, key=_cells_then_need), budget)
            except NoArrangement as failure:
                clashing = next(cell for cell, clue in position.clues.items() if clue == failure.clue)
                raise position.clash(clashing) from None
            _solved.keep(clues, region)
        yield region


def _cells_then_need(clue: Clue) -> tuple[list[int], int]:
    """Return a key that sorts clues by their unknown cells, and then by the number of mines that they still need.

    With its clues in a fixed order, a region takes the same number of steps to solve, whichever moves led to it.
    """
    cells, need = clue
    return sorted(cells), need


def _linked_clues(position: Position) -> Iterator[list[Clue]]:
    """Yield the clues of each region. A list may hold the same clue several times."""
    clues_of: dict[int, list[Clue]] = {}
    for clue in position.clues.values():
        for cell in clue[0]:
            if cell in clues_of:
                clues_of[cell].append(clue)
            else:
                clues_of[cell] = [clue]
    while clues_of:
        _, clues = clues_of.popitem()
        for cells, _need in clues:  # The list grows during the loop.
            for cell in cells:
                if cell in clues_of:
                    clues += clues_of.pop(cell)
        yield clues
