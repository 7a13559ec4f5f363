"""This module finds a short solution of a TileSwap board, and the shortest one where the search can afford it.

The searches are limited by the number of swaps and boards that they examine, not by time, so a board has the same
solution on every machine.
"""

from heapq import nsmallest
from operator import itemgetter
from typing import NamedTuple

from minesweep_cli.tileswap.bound import bound_changes, lower_bound, surplus_after, surplus_of
from minesweep_cli.tileswap.filling import fill
from minesweep_cli.tileswap.puzzle import Board, Swap, legal_swaps, size_of, swapped

ALWAYS_SHORTEST = 4  # Up to this size, the search for the fewest swaps has no limit.
# On a larger board, each of the two searches looks at about this many swaps.
_PROOF_EFFORT = 1_000_000
_BEAM_EFFORT = 2_500_000


class Solution(NamedTuple):
    swaps: list[Swap]
    shortest: bool  # It is proven that no solution has fewer swaps.


def solve(board: Board) -> Solution:
    """Return a short solution of the board, and whether that solution is proven to be the shortest."""
    swaps = fewest_swaps(board)
    if swaps is not None:
        return Solution(swaps, shortest=True)
    swaps = _beam_search(board)
    return Solution(swaps, shortest=len(swaps) == lower_bound(surplus_of(board)))


def fewest_swaps(board: Board, at_most: int = 999) -> list[Swap] | None:
    """Return a shortest solution, found by iterative deepening (IDA*).

    Return None if that needs more than `at_most` swaps, or if the board is large and the search reaches its limit.
    """
    size = size_of(board)
    boards_left = float("inf") if size <= ALWAYS_SHORTEST else _PROOF_EFFORT // len(legal_swaps(size))
    failed: dict[Board, int] = {}  # This maps a board to the most spare swaps with which its search has failed.

    def search(board: Board, surplus: list[int], bound: int, spare: int) -> list[Swap] | None:
        """Return a solution of at most `bound + spare` swaps, or None if the search finds no such solution.

        `bound` is a lower bound on the number of swaps that the board needs.
        """
        nonlocal boards_left
        if not bound:
            return []
        if failed.get(board, -1) >= spare or boards_left <= 0:
            return None
        boards_left -= 1
        affordable = [option for option in bound_changes(board, surplus) if option[0] < spare]
        for change, swap, line in sorted(affordable):
            next_surplus = surplus_after(surplus, board, swap, line)
            rest = search(swapped(board, swap), next_surplus, bound + change, spare - change - 1)
            if rest is not None:
                return [swap, *rest]
        failed[board] = spare
        return None

    surplus = surplus_of(board)
    bound = lower_bound(surplus)
    for spare in range(at_most - bound + 1):
        swaps = search(board, surplus, bound, spare)
        if swaps is not None or boards_left <= 0:
            return swaps
    return None


class _Node(NamedTuple):
    """Holds a board that the beam search has reached, and the swaps that led to it.

    `bound` is a lower bound on the number of swaps that the board still needs, and is computed from `surplus`.
    """

    board: Board
    surplus: list[int]
    bound: int
    swaps: list[Swap]


def _beam_search(start: Board) -> list[Swap]:
    """Return a short solution, found by keeping only the most promising boards after each number of swaps.

    The best board of each round is also completed with `fill`, so there is an answer even if no round reaches a win.
    """
    best = fill(start)
    surplus = surplus_of(start)
    bound = lower_bound(surplus)
    expected_rounds = bound * 3 // 2 + 8
    width = _BEAM_EFFORT // (len(legal_swaps(size_of(start))) * expected_rounds)
    beam = [_Node(start, surplus, bound, [])]
    seen = {start}
    for depth in range(2 * bound + 16):
        if not beam or depth + beam[0].bound >= len(best):
            break
        best = min(best, beam[0].swaps + fill(beam[0].board), key=len)
        beam = _next_beam(beam, width, seen)
    return best


def _next_beam(beam: list[_Node], width: int, seen: set[Board]) -> list[_Node]:
    """Do one round of the beam search: return up to `width` boards that are one swap away from a board in `beam`.

    The most promising boards come first. Boards that are already in `seen` are skipped, and the returned boards are
    added to `seen`.
    """
    options = []
    for node in beam:
        board, surplus, bound, _ = node
        for change, swap, line in bound_changes(board, surplus):
            if change < 1:
                # Among swaps with equal bounds, prefer the colours that are most out of balance across the line, as
                # they would block the most later. The factor 64 lets the bound outweigh that.
                imbalance = surplus[line + board[swap[0]]] - surplus[line + board[swap[1]]]
                options.append((64 * (bound + change) - imbalance, node, change, swap, line))
    following: list[_Node] = []
    for _rank, node, change, swap, line in nsmallest(3 * width, options, key=itemgetter(0)):
        if len(following) == width:
            break
        board = swapped(node.board, swap)
        if board not in seen:
            seen.add(board)
            surplus = surplus_after(node.surplus, node.board, swap, line)
            following.append(_Node(board, surplus, node.bound + change, [*node.swaps, swap]))
    return following
