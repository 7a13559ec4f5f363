"""This module solves any TileSwap board quickly, though not in the fewest swaps, by settling its tiles one by one.

Any full rows without a repeat can be completed to a solved board, so only the current row needs any foresight.
"""

from collections.abc import Sequence
from functools import cache, lru_cache

from minesweep_cli.tileswap.puzzle import Board, Swap, size_of


def fill(board: Board) -> list[Swap]:
    """Return swaps that solve the board. They settle the tiles in reading order, each with the nearest fitting colour.

    For the board after the first of these swaps, this function returns exactly the remaining ones. Hints rely on that.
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
    """Return the next tile on the way from `source` to `target`. Going sideways first avoids the settled tiles."""
    if source % size < target % size:
        return source + 1
    if source % size > target % size:
        return source - 1
    return source - size


@cache
def _nearest_first(tile: int, size: int) -> list[int]:
    """Return this tile and all later ones, sorted by the number of swaps that would bring each to this tile's place."""
    return sorted(range(tile, size * size), key=lambda at: at // size - tile // size + abs(at % size - tile % size))


@lru_cache(maxsize=20_000)
def _can_match(barred: tuple[frozenset[int], ...], size: int) -> bool:
    """Tell whether several places can all have different colours, when `barred[place]` is ruled out for each.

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
