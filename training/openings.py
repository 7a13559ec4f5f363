"""Searches the first few guesses on the standard boards by playing them out, and writes the solver's book.

The book holds only the positions in which the search beats the look-ahead beyond doubt.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, count, product

import numpy as np
from playouts import HIDDEN, Board, Declined, Player
from trials import guesses_of_games

from minesweep_cli.solver import guessing
from minesweep_cli.solver.budget import Budget
from minesweep_cli.solver.deduction import settle
from minesweep_cli.solver.effort import EFFORTS, Effort
from minesweep_cli.solver.openings import MAX_EARLY_DECIDED
from minesweep_cli.solver.position import Position

# This maps each standard board to the most layouts on which a cell is played.
BOARDS = {Board(16, 30, 99): 30_000, Board(16, 16, 40): 60_000, Board(9, 9, 10): 150_000, Board(8, 8, 10): 150_000}
HEADING = """\
# `python training openings` writes this file, and openings.py reads it. A line holds the rows, the columns and the
# mines of a board, then the cell to guess, and then each open cell with its count. A cell is y * cols + x.
"""
_GAMES = 10_000
_LEAST_SHARE = 0.005  # A position is searched if it arises in this share of the games under one rule.
_LAYOUTS_AT_ONCE = 1000
_SURE = 3  # A difference is beyond doubt at this many standard errors.
_LEAST_LEAD = 0.0001  # Two cells that lead to the very same games differ by rounding alone, with no error.
# The few positions of a book are worth wider efforts than trials are, to choose the guesses and to play them out.
_CHOOSING = Effort(endgame_arrangements=60, candidates=20, interior_kinds=10, shortlist=0.8)
_PLAYING_OUT = Effort(endgame_arrangements=60, candidates=7, interior_kinds=3)

# Such a function plays some cells on the layouts that a seed stands for, and returns scores by [layout][cell].
Play = Callable[[list[int], int], np.ndarray]


def search(board: Board) -> tuple[list[str], list[str]]:
    """Return the board's lines of the book, and a sentence on each thing that was searched."""
    seeds = count()
    lines, sentences = [], [_on_the_first_click(board, seeds)]
    for view in _common_positions(board):
        opened = [(cell, int(shown)) for cell, shown in enumerate(view) if shown != HIDDEN]
        position = Position(*board)
        position.see(opened)
        settle(position, Budget())
        if len(view) - position.unknown > MAX_EARLY_DECIDED:
            continue
        usual = list({guessing.best_guess(position, Budget(), effort) for effort in EFFORTS.values()})
        corners = {0, board.cols - 1, len(view) - board.cols, len(view) - 1} & set(position.unknown_cells())
        cells = sorted({*usual, *corners, *Player(board, _CHOOSING).best_guesses(view)[:6]})
        play = _guessing(board, view)
        best = next(iter(_race(play, cells, BOARDS[board], seeds)))
        verdict = "the look-ahead's guess stands"
        if usual != [best]:
            # The winner of a race was lucky too, so its lead is measured on new layouts.
            scores = _scores(play, [best, *usual], BOARDS[board], seeds)
            leads, errors = _leads_of(0, scores)
            if any((leads > _SURE * errors) & (leads > _LEAST_LEAD)):
                lines.append(" ".join(map(str, [*board, best, *chain(*opened)])))
                verdict = f"cell {best} wins {100 * leads.max():.2f} points more"
        sentences.append(f"{board}, with {opened} open: {verdict}")
    return lines, sentences


def _common_positions(board: Board) -> list[np.ndarray]:
    found: dict[bytes, None] = {}
    for rule in "safe", "opening":
        games = zip(range(_GAMES), guesses_of_games(board, rule, seed=0), strict=False)
        seen = Counter(view.tobytes() for _, views in games for view in views)
        found |= {view: None for view, times in seen.most_common() if times >= _LEAST_SHARE * _GAMES}
    return [np.frombuffer(view, np.uint8) for view in found]


def _guessing(board: Board, view: np.ndarray) -> Play:
    """Return a function that plays guesses in this view, and takes out the luck of whether each is a mine."""
    player = Player(board, _PLAYING_OUT)

    def play(cells: list[int], seed: int) -> np.ndarray:
        shown, scores = player.play_out(view, cells, _LAYOUTS_AT_ONCE, seed)
        chances, _ = player.describe(view, cells)
        was_safe = shown <= 8
        return scores - scores[was_safe].mean() * (was_safe - chances.sum(axis=1))

    return play


def _on_the_first_click(board: Board, seeds: Iterator[int]) -> str:
    """Say which first clicks may be the best under the rule `opening`. `first_click` should give one of them."""
    player = Player(board, _PLAYING_OUT)

    def play(cells: list[int], seed: int) -> np.ndarray:
        games = [player.play_out(board.view({cell: 0}), [cell + 1], _LAYOUTS_AT_ONCE, seed) for cell in cells]
        return np.hstack([scores for _, scores in games])

    cells = [y * board.cols + x for y, x in product(range(1, 5), repeat=2) if y <= x]
    rates = _race(play, cells, 3 * BOARDS[board], seeds)
    listed = ", ".join(f"{divmod(cell, board.cols)} wins {rate:.2%}" for cell, rate in rates.items())
    return f"{board}, the first click of an opening: {listed}"


def _race(play: Play, cells: list[int], layout_count: int, seeds: Iterator[int]) -> dict[int, float]:
    """Play the cells until each is surely behind the best, or has had all its layouts.

    Return the mean scores of the cells that are left, best first.
    """
    scores = _scores(play, cells, _LAYOUTS_AT_ONCE, seeds)
    while len(cells) > 1 and len(scores) < layout_count:
        scores = np.vstack([scores, _scores(play, cells, _LAYOUTS_AT_ONCE, seeds)])
        leads, errors = _leads_of(scores.mean(axis=0).argmax(), scores)
        is_left = leads <= _SURE * errors
        cells, scores = np.array(cells)[is_left].tolist(), scores[:, is_left]
    return dict(sorted(zip(cells, scores.mean(axis=0), strict=True), key=lambda item: -item[1]))


def _scores(play: Play, cells: list[int], layout_count: int, seeds: Iterator[int]) -> np.ndarray:
    parts = []
    while len(parts) * _LAYOUTS_AT_ONCE < layout_count:
        with suppress(Declined):
            parts.append(play(cells, next(seeds)))
    return np.vstack(parts)


def _leads_of(column: int, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return by how much one column of the scores leads each column, and the standard errors of those leads."""
    differences = scores[:, [column]] - scores
    return differences.mean(axis=0), differences.std(axis=0) / np.sqrt(len(scores))
