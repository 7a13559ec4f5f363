"""Hints that need no memory: each makes a plan that is computed from the board alone shorter, so none can cycle."""

from functools import lru_cache

from minesweep_cli.tileswap.puzzle import Board, Swap, as_typed, legal_swaps, repeats, size_of, swapped
from minesweep_cli.tileswap.solver import ALWAYS_SHORTEST, after, changes, fewest_swaps, fill, surplus_of

_TRIED = 12  # of the swaps that lower the repeats, on a large board


def greedy_hint(board: Board) -> Swap | None:
    """The swap that lowers the repeats most, if any does."""
    return next(iter(_lowering(board)), None)


def planned_hint(board: Board) -> Swap | None:
    """A swap on the way to a win, by choice one that lowers the repeats. None on a solved board."""
    if size_of(board) <= ALWAYS_SHORTEST:
        if not (plan := fewest_swaps(board)):
            return None
        good = (swap for swap in _lowering(board) if fewest_swaps(swapped(board, swap), len(plan) - 1) is not None)
        return next(good, plan[0])
    if not (plan := _plan(board)):
        return None
    best = min(_lowering(board)[:_TRIED], key=lambda swap: len(_plan(swapped(board, swap))), default=plan[0])
    return best if len(_plan(swapped(board, best))) < len(plan) else plan[0]


def describe(board: Board, swap: Swap) -> str:
    typed = " ".join(map(str, as_typed(swap, size_of(board))))
    before, after = repeats(board), repeats(swapped(board, swap))
    return f"Swap {typed}: repeats {before} -> {after}" + ("." if after < before else ", on the way to a win.")


def _lowering(board: Board) -> list[Swap]:
    now = repeats(board)
    ranked = sorted((repeats(swapped(board, swap)), swap) for swap in legal_swaps(size_of(board)))
    return [swap for left, swap in ranked if left < now]


@lru_cache(maxsize=64)
def _plan(board: Board) -> list[Swap]:
    """The shorter of two ways: fill at once, or fill after every swap that lowers the bound.

    Either way, after its first swap the rest of it is one of the two ways of the next board.
    """
    direct, descent, surplus = fill(board), [], surplus_of(board)
    while downhill := [(swap, line) for change, swap, line in changes(board, surplus) if change < 0]:
        swap, line = downhill[0]
        descent.append(swap)
        board, surplus = swapped(board, swap), after(surplus, board, swap, line)
    return min(descent + fill(board), direct, key=len)
