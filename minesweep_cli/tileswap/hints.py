"""This module suggests the next swap in a game of TileSwap.

A greedy hint looks only one swap ahead. A planned hint is a step towards a complete solution, and needs no memory of
earlier hints. Each planned hint shortens a solution that is computed from the board alone, so a player who follows
planned hints cannot go round in circles.
"""

from functools import lru_cache

from minesweep_cli.tileswap.bound import bound_changes, surplus_after, surplus_of
from minesweep_cli.tileswap.filling import fill
from minesweep_cli.tileswap.puzzle import Board, Swap, as_typed, legal_swaps, repeats, size_of, swapped
from minesweep_cli.tileswap.solver import ALWAYS_SHORTEST, fewest_swaps

_MOST_TRIED = 12  # On a large board, a planned hint tries only this many of the swaps that lower the repeats.


def greedy_hint(board: Board) -> Swap | None:
    """Return the swap that removes the most repeated colours, or None if no swap removes any."""
    swaps = _swaps_that_lower_repeats(board)
    return swaps[0] if swaps else None


def planned_hint(board: Board) -> Swap | None:
    """Return a swap that leads towards a win, if possible one that removes repeats. Return None for a solved board."""
    if not repeats(board):
        return None
    if size_of(board) <= ALWAYS_SHORTEST:
        return _hint_on_a_small_board(board)
    return _hint_on_a_large_board(board)


def describe(board: Board, swap: Swap) -> str:
    """Return the sentence that shows a hint to the player, with the number of repeats before and after the swap."""
    typed = " ".join(map(str, as_typed(swap, size_of(board))))
    before, after = repeats(board), repeats(swapped(board, swap))
    ending = "." if after < before else ", on the way to a win."
    return f"Swap {typed}: repeats {before} -> {after}{ending}"


def _hint_on_a_small_board(board: Board) -> Swap:
    """Return the first swap of a shortest solution of an unsolved board."""
    shortest = fewest_swaps(board)
    assert shortest
    for swap in _swaps_that_lower_repeats(board):
        if fewest_swaps(swapped(board, swap), len(shortest) - 1) is not None:
            return swap
    return shortest[0]


def _hint_on_a_large_board(board: Board) -> Swap:
    """Return a swap that brings an unsolved board closer to a win.

    The distance to a win is measured as the length of the quick solution that `_plan` finds.
    """

    def swaps_needed_after(swap: Swap) -> int:
        return len(_plan(swapped(board, swap)))

    plan = _plan(board)
    best = min(_swaps_that_lower_repeats(board)[:_MOST_TRIED], key=swaps_needed_after, default=plan[0])
    return best if swaps_needed_after(best) < len(plan) else plan[0]


def _swaps_that_lower_repeats(board: Board) -> list[Swap]:
    """Return the swaps that leave fewer repeated colours than the board has now, best first."""
    now = repeats(board)
    ranked = sorted((repeats(swapped(board, swap)), swap) for swap in legal_swaps(size_of(board)))
    return [swap for left, swap in ranked if left < now]


@lru_cache(maxsize=64)
def _plan(board: Board) -> list[Swap]:
    """Return the shorter of two quick solutions of the board.

    The first solution comes from `fill`, which puts the tiles in place one by one. The second solution makes swaps that
    reduce the lower bound on the solution's length until no such swap is left, and then finishes with `fill`.

    If a player makes the first swap of either solution, the remaining swaps are one of the two solutions of the new
    board. So the plan always gets shorter when a player follows it.
    """
    direct = fill(board)
    descent = []
    surplus = surplus_of(board)
    while downhill := [(swap, line) for change, swap, line in bound_changes(board, surplus) if change < 0]:
        swap, line = downhill[0]
        descent.append(swap)
        surplus = surplus_after(surplus, board, swap, line)
        board = swapped(board, swap)
    return min(descent + fill(board), direct, key=len)
