"""Finds the fewest swaps where it can prove them, and a short solution elsewhere. Effort counts boards, not time."""

from heapq import nsmallest
from operator import itemgetter
from typing import NamedTuple

from minesweep_cli.tileswap import crossings
from minesweep_cli.tileswap.filling import fill
from minesweep_cli.tileswap.puzzle import Board, Swap, legal_swaps, size_of, swapped

ALWAYS_SHORTEST = 4  # up to this size
_PROOF_EFFORT = 1_000_000  # swaps looked at
_BEAM_EFFORT = 2_500_000


class Solution(NamedTuple):
    swaps: list[Swap]
    shortest: bool  # proven


def solve(board: Board) -> Solution:
    if (swaps := fewest_swaps(board)) is not None:
        return Solution(swaps, shortest=True)
    swaps = _beam_search(board)
    return Solution(swaps, shortest=len(swaps) == crossings.lower_bound(crossings.surplus_of(board)))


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
        for change, swap, line in sorted(each for each in crossings.changes(board, surplus) if each[0] < spare):
            rest = search(
                swapped(board, swap), crossings.after(surplus, board, swap, line), bound + change, spare - change - 1
            )
            if rest is not None:
                return [swap, *rest]
        failed[board] = spare
        return None

    surplus = crossings.surplus_of(board)
    bound = crossings.lower_bound(surplus)
    for spare in range(at_most - bound + 1):
        if (swaps := search(board, surplus, bound, spare)) is not None or boards_left <= 0:
            return swaps
    return None


def _beam_search(start: Board) -> list[Swap]:
    """Keeps the most promising boards at each depth. Filling completes the best of them if none wins."""
    best = fill(start)
    surplus = crossings.surplus_of(start)
    bound = crossings.lower_bound(surplus)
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
            for change, swap, line in crossings.changes(board, surplus)
            if change < 1
        ]
        beam = []
        for _, (bound, board, surplus, path), change, swap, line in nsmallest(3 * width, options, key=itemgetter(0)):
            if len(beam) < width and (following := swapped(board, swap)) not in seen:
                seen.add(following)
                beam.append((bound + change, following, crossings.after(surplus, board, swap, line), [*path, swap]))
    return best
