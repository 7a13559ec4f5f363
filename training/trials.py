"""Gathers trials: positions from the solver's own games, in each of which several guesses are played out."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, count, islice
from pathlib import Path
from random import Random

import numpy as np
from playouts import HIDDEN, Board, Declined, Player

from minesweep_cli.game.layout import FirstClick
from minesweep_cli.game.packing import opened_cells, opening
from minesweep_cli.game.rules import Game
from minesweep_cli.game.view import View
from minesweep_cli.layouts.generate import Generator
from minesweep_cli.solver import Solver
from minesweep_cli.solver.effort import Effort

# Each round gathers this many trials for a board and a rule. Expert has most to gain, and the last two boards keep the
# fit from knowing only the standard ones.
ROUND: list[tuple[Board, FirstClick, int]] = [
    (Board(16, 30, 99), "safe", 6000),
    (Board(16, 30, 99), "opening", 6000),
    (Board(16, 16, 40), "safe", 2000),
    (Board(16, 16, 40), "opening", 1000),
    (Board(9, 9, 10), "safe", 1000),
    (Board(8, 8, 10), "safe", 2000),
    (Board(8, 8, 10), "opening", 500),
    (Board(10, 12, 26), "safe", 1000),
    (Board(30, 30, 170), "safe", 300),
]
GUESSES = 6
LAYOUTS = 4
_BEST_GUESSES = 4  # The other guesses of a trial are drawn at random, so that a wrongly low rating is found out too.
# The first positions recur in every game, so only these shares of those with one and with two open cells are kept.
_SHARE_KEPT = {1: 0.05, 2: 0.2}
# A wide effort chooses the guesses of a trial, and a quick one plays them out.
_CHOOSING = Effort(endgame_arrangements=100, candidates=20, interior_kinds=8, shortlist=0.85)
_PLAYING_OUT = Effort(endgame_arrangements=60, candidates=6, interior_kinds=3, shortlist=0.93)


def gather_round(folder: Path, seed: int) -> None:
    """Gather one round of trials, and write a file for each board and rule.

    In a file, `cells[trial]` holds the guesses, padded with -1. `games[trial][guess][count]` is the number of layouts
    on which the guess showed that count, and `scores` is the sum of those games' scores.
    """
    random = Random(seed)
    for index, (board, rule, wanted) in enumerate(ROUND):
        chosen = list(islice(_positions_with_guesses(board, rule, random), wanted))
        cells = np.full((wanted, GUESSES), -1, np.int16)
        games, scores = np.zeros((2, wanted, GUESSES, 9), np.float32)
        player = Player(board, _PLAYING_OUT)
        for trial, (view, guesses) in enumerate(chosen):
            with suppress(Declined):
                shown, played = player.play_out(view, guesses, LAYOUTS, random.getrandbits(64))
                cells[trial, : len(guesses)] = guesses
                for layout, guess in np.argwhere(shown <= 8):
                    games[trial, guess, shown[layout, guess]] += 1
                    scores[trial, guess, shown[layout, guess]] += played[layout, guess]
        views = [view for view, _ in chosen]
        np.savez_compressed(
            folder / f"{seed}-{index}", board=board, views=views, cells=cells, games=games, scores=scores
        )


def _positions_with_guesses(board: Board, rule: FirstClick, random: Random) -> Iterator[tuple[np.ndarray, list[int]]]:
    """Yield positions in which the look-ahead has a choice, each with the guesses to try."""
    player = Player(board, _CHOOSING)
    for view in chain.from_iterable(guesses_of_games(board, rule, random.getrandbits(40))):
        if random.random() < _SHARE_KEPT.get(np.count_nonzero(view != HIDDEN), 1):
            guesses = player.best_guesses(view)
            best, others = guesses[:_BEST_GUESSES], guesses[_BEST_GUESSES:]
            if len(guesses) > 1:
                yield view, best + random.sample(others, min(len(others), GUESSES - _BEST_GUESSES))


def guesses_of_games(board: Board, rule: FirstClick, seed: int) -> Iterator[list[np.ndarray]]:
    """Play game after game as `champion` does, and yield for each the views in which it guessed."""
    for layout in map(Generator(*board, seed, first_click=rule).layout, count()):
        game = Game(layout)
        grid = View(*board, rule)
        solver = Solver(*board)
        moves = [(False, *solver.first_click(rule))]
        counts: dict[int, int] = {}
        views = []
        while True:
            game.play([opening(y * board.cols + x) for _, y, x in moves])
            if game.outcome:
                break
            counts.update(opened_cells(game.changes))
            moves = solver.safe_moves(grid.update(game.changes))
            if not moves:
                views.append(board.view(counts))
                moves = [(False, *solver.best_guess())]
        yield views
