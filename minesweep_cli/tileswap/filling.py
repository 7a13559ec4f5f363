"""A way to win from any board: settle the tiles in reading order, each from the nearest place.

Any rows without a repeat can be completed to a winning board, so only the current row needs foresight.
"""

from collections.abc import Sequence
from functools import cache, lru_cache

from minesweep_cli.tileswap.puzzle import Board, Swap, size_of


def fits(settled: Sequence[int], colour: int, size: int) -> bool:
    """Whether the tile after `settled` may take `colour`, and its row can still be completed."""
    tile = len(settled)
    col = tile % size
    if colour in settled[tile - col :] or colour in settled[col::size]:
        return False
    in_row = frozenset((colour, *settled[tile - col :]))
    return _can_match(tuple(in_row.union(settled[later::size]) for later in range(col + 1, size)), size)


def fill(board: Board) -> list[Swap]:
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
