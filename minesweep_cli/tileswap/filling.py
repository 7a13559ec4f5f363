"""This module solves any TileSwap board quickly, though not in the fewest swaps, by fixing its tiles one by one.

A tile is "settled" once it has its final colour. If the finished rows repeat no colour in any row or column, they can
always be extended to a solved board. So the algorithm needs to look ahead only to the end of the current row.
"""

from collections.abc import Sequence
from functools import cache, lru_cache

from minesweep_cli.tileswap.puzzle import Board, Swap, size_of


def fill(board: Board) -> list[Swap]:
    """Return swaps that solve the board by filling its places in reading order, each with the nearest colour that fits.

    If the first swap is made and this function is called on the new board, it returns exactly the remaining swaps. The
    hints rely on that property.
    """
    size = size_of(board)
    colours = list(board)
    swaps = []
    for tile in range(len(colours)):
        settled = colours[:tile]
        source = next(other for other in _nearest_first(tile, size) if fits(settled, colours[other], size))
        while source != tile:
            step = _step_towards(source, tile, size)
            colours[source], colours[step] = colours[step], colours[source]
            swaps.append((min(source, step), max(source, step)))
            source = step
    return swaps


def fits(settled: Sequence[int], colour: int, size: int) -> bool:
    """Tell whether the next tile may take this colour, when `settled` holds the colours of all the tiles before it.

    The colour must be new to the tile's row and column, and it must still be possible to complete the row.
    """
    tile = len(settled)
    col = tile % size
    if colour in settled[tile - col :] or colour in settled[col::size]:
        return False
    in_row = frozenset((colour, *settled[tile - col :]))
    return _can_match(tuple(in_row.union(settled[later::size]) for later in range(col + 1, size)), size)


def _step_towards(source: int, target: int, size: int) -> int:
    """Return the neighbour of `source` that is one step closer to `target`.

    The path goes sideways first and then up. It thus avoids the tiles before `target`, which have their final colours.
    """
    if source % size < target % size:
        return source + 1
    if source % size > target % size:
        return source - 1
    return source - size


@cache
def _nearest_first(tile: int, size: int) -> list[int]:
    """Return `tile` and all the tiles after it in reading order, sorted by their Manhattan distance from `tile`.

    That distance is the number of swaps needed to bring a tile to the place of `tile`.
    """
    return sorted(range(tile, size * size), key=lambda at: at // size - tile // size + abs(at % size - tile % size))


@lru_cache(maxsize=20_000)
def _can_match(barred: tuple[frozenset[int], ...], size: int) -> bool:
    """Tell whether each of several places can be given a different colour, if `barred[place]` holds its banned colours.

    This is bipartite matching, by augmenting paths.
    """
    place_of: dict[int, int] = {}

    def give_a_colour(place: int, tried: set[int]) -> bool:
        for colour in range(1, size + 1):
            if colour not in barred[place] and colour not in tried:
                tried.add(colour)
                if colour not in place_of or give_a_colour(place_of[colour], tried):
                    place_of[colour] = place
                    return True
        return False

    return all(give_a_colour(place, set()) for place in range(len(barred)))
