"""Finds the fewest swaps where it can prove them, and a short solution elsewhere. Effort counts boards, not time."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from heapq import nsmallest
from operator import itemgetter
from typing import NamedTuple

from minesweep_cli.tileswap.puzzle import Board, Swap, legal_swaps, size_of, swapped

ALWAYS_SHORTEST = 4  # up to this size
_PROOF_EFFORT = 1_000_000  # swaps looked at
_BEAM_EFFORT = 2_500_000
_COLOURS = 10


class Solution(NamedTuple):
    swaps: list[Swap]
    shortest: bool  # proven


def solve(board: Board) -> Solution:
    if (swaps := fewest_swaps(board)) is not None:
        return Solution(swaps, shortest=True)
    swaps = _beam_search(board)
    return Solution(swaps, shortest=len(swaps) == lower_bound(surplus_of(board)))


def fewest_swaps(board: Board, at_most: int = 999) -> list[Swap] | None:
    """By IDA*. None if it takes more than `at_most`, or, on a large board, too much effort to tell."""
    size = size_of(board)
    boards_left = float("inf") if size <= ALWAYS_SHORTEST else _PROOF_EFFORT // len(legal_swaps(size))
    failed: dict[Board, int] = {}  # with so many swaps beyond its bound

    def search(board: Board, surplus: list[int], bound: int, spare: int) -> list[Swap] | None:
        nonlocal boards_left
        if not bound:
            return []
        if failed.get(board, -1) >= spare or boards_left <= 0:
            return None
        boards_left -= 1
        for change, swap, line in sorted(each for each in changes(board, surplus) if each[0] < spare):
            rest = search(swapped(board, swap), after(surplus, board, swap, line), bound + change, spare - change - 1)
            if rest is not None:
                return [swap, *rest]
        failed[board] = spare
        return None

    surplus = surplus_of(board)
    bound = lower_bound(surplus)
    for spare in range(at_most - bound + 1):
        if (swaps := search(board, surplus, bound, spare)) is not None or boards_left <= 0:
            return swaps
    return None


def _beam_search(start: Board) -> list[Swap]:
    """Keeps the most promising boards at each depth. Filling completes the best of them if none wins."""
    best = fill(start)
    surplus = surplus_of(start)
    bound = lower_bound(surplus)
    width = _BEAM_EFFORT // (len(legal_swaps(size_of(start))) * (bound * 3 // 2 + 8))
    beam: list[tuple[int, Board, list[int], list[Swap]]] = [(bound, start, surplus, [])]
    seen = {start}
    for depth in range(2 * bound + 16):
        if not beam or depth + beam[0][0] >= len(best):
            break
        best = min(best, beam[0][3] + fill(beam[0][1]), key=len)
        # Among equals, take the tiles that are furthest from home first: they block the most later.
        options = [
            (
                64 * (bound + change) - surplus[line + board[swap[0]]] + surplus[line + board[swap[1]]],
                node,
                change,
                swap,
                line,
            )
            for node in beam
            for bound, board, surplus, _ in [node]
            for change, swap, line in changes(board, surplus)
            if change < 1
        ]
        beam = []
        for _, (bound, board, surplus, path), change, swap, line in nsmallest(3 * width, options, key=itemgetter(0)):
            if len(beam) < width and (following := swapped(board, swap)) not in seen:
                seen.add(following)
                beam.append((bound + change, following, after(surplus, board, swap, line), [*path, swap]))
    return best


def fits(settled: Sequence[int], colour: int, size: int) -> bool:
    """Whether the tile after `settled` may take `colour`, and its row can still be completed."""
    tile = len(settled)
    col = tile % size
    if colour in settled[tile - col :] or colour in settled[col::size]:
        return False
    in_row = frozenset((colour, *settled[tile - col :]))
    return _can_match(tuple(in_row.union(settled[later::size]) for later in range(col + 1, size)), size)


def fill(board: Board) -> list[Swap]:
    """A way to win from any board: settle the tiles in reading order, each from the nearest place.

    Any rows without a repeat can be completed to a winning board, so only the current row needs foresight.
    """
    """After its first swap, it gives the rest of the same swaps: the hints rest on that."""
    size, tiles, swaps = size_of(board), list(board), []
    for tile in range(len(tiles)):
        settled = tiles[:tile]
        source = next(at for at in _nearest_first(tile, size) if fits(settled, tiles[at], size))
        while source != tile:
            aside = tile % size - source % size
            step = source + (1 if aside > 0 else -1 if aside else -size)  # sideways first, clear of settled tiles
            tiles[source], tiles[step] = tiles[step], tiles[source]
            swaps.append((min(source, step), max(source, step)))
            source = step
    return swaps


@cache
def _nearest_first(tile: int, size: int) -> list[int]:
    return sorted(range(tile, size * size), key=lambda at: at // size - tile // size + abs(at % size - tile % size))


@lru_cache(maxsize=20_000)
def _can_match(barred: tuple[frozenset[int], ...], size: int) -> bool:
    """Whether each place can have a colour of its own that is not barred there, by augmenting paths."""
    holders: dict[int, int] = {}

    def seat(place: int, tried: set[int]) -> bool:
        for colour in range(1, size + 1):
            if colour not in barred[place] and colour not in tried:
                tried.add(colour)
                if colour not in holders or seat(holders[colour], tried):
                    holders[colour] = place
                    return True
        return False

    return all(seat(place, set()) for place in range(len(barred)))


@cache
def swaps_by_line(size: int) -> list[tuple[int, int, int]]:
    """Each swap's two tiles, and where the line between them begins in `surplus`."""
    return [
        (first, second, _COLOURS * (first % size if second == first + 1 else size - 1 + first // size))
        for first, second in legal_swaps(size)
    ]


def surplus_of(board: Sequence[int]) -> list[int]:
    """For each line and colour, the tiles too many on its first side."""
    size, surplus = size_of(board), []
    for strips in ([board[n::size] for n in range(size)], [board[n * size : (n + 1) * size] for n in range(size)]):
        before = [0] * _COLOURS
        for strip in strips[:-1]:
            for colour in range(1, size + 1):
                before[colour] += strip.count(colour) - 1
            surplus += before
    return surplus


def lower_bound(surplus: list[int]) -> int:
    """On the swaps to a win. It changes by one at most with each swap.

    Above the line between two rows there must be as many tiles of each colour as there are rows. Every tile too
    many must cross that line, and a swap carries one tile down across one line. The same goes for columns, and
    vertical and horizontal swaps are different swaps, so all lines add up.
    """
    return sum(map(abs, surplus)) // 2


def changes(board: Sequence[int], surplus: list[int]) -> Iterator[tuple[int, Swap, int]]:
    """For each swap of unlike tiles: what it adds to the bound (-1, 0 or 1), the swap, and its line."""
    for first, second, line in swaps_by_line(size_of(board)):
        leaving, coming = board[first], board[second]
        if leaving != coming:
            yield 1 - (surplus[line + leaving] > 0) - (surplus[line + coming] < 0), (first, second), line


def after(surplus: list[int], board: Sequence[int], swap: Swap, line: int) -> list[int]:
    """`board` is the one before the swap."""
    surplus = surplus.copy()
    surplus[line + board[swap[0]]] -= 1
    surplus[line + board[swap[1]]] += 1
    return surplus
