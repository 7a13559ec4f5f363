"""The scripts that make the solver's tables still fit the solver, and measure what they claim to."""

import importlib
import sys
from array import array
from itertools import chain, islice
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import POCKETS, ROOT

from minesweep_cli.solver import Solver, network
from minesweep_cli.solver.budget import Budget
from minesweep_cli.solver.effort import Effort
from minesweep_cli.solver.endgame import perfect_wins
from minesweep_cli.solver.features import features_of
from minesweep_cli.solver.odds import Odds
from minesweep_cli.solver.tables import read_table

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the training scripts are built for Linux")


@pytest.fixture(scope="module")
def training():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(ROOT / "training")
        yield SimpleNamespace(
            **{name: importlib.import_module(name) for name in ("playouts", "trials", "fit", "openings")}
        )


def view_of(rows):
    return np.array([9 if sign == "?" else int(sign) for sign in "".join(rows)], np.uint8)


def position_of(view, board):
    solver = Solver.from_rows(["".join("012345678?"[n] for n in row) for row in view.reshape(board[:2])], board.mines)
    solver.safe_cells()
    return solver._position


@pytest.mark.parametrize("size", [(16, 30, 99), (7, 8, 14), (2, 14, 7)])
def test_the_kernels_features_are_the_references(training, size):
    board = training.playouts.Board(*size)
    player = training.playouts.Player(board, Effort())
    compared = 0
    for view in islice(chain.from_iterable(training.trials.guesses_of_games(board, "safe", seed=1)), 25):
        position = position_of(view, board)
        cells = position.unknown_cells()[:3]
        chances, features = player.describe(view, cells)
        for index, count in np.argwhere(chances):
            after = position.copy()
            after.see([(cells[index], int(count))])
            assert features[index, count].tolist() == pytest.approx(features_of(after, Odds(after, Budget())), abs=1e-9)
            compared += 1
    assert compared > 75


def test_playouts_draw_layouts_fairly_and_score_what_perfect_play_wins(training):
    board, view = training.playouts.Board(5, 9, 13), view_of(POCKETS[1])
    position = position_of(view, board)
    odds = Odds(position, Budget())
    wins = perfect_wins(position, odds, Budget(), 6)
    player = training.playouts.Player(board, Effort())
    shown, scores = player.play_out(view, list(wins), 20_000, seed=1)
    assert (shown > 8).mean(axis=0).tolist() == pytest.approx([odds.risk(cell) for cell in wins], abs=0.012)
    assert scores.mean(axis=0).tolist() == pytest.approx([n / odds.arrangement_count for n in wins.values()], abs=0.004)


@pytest.mark.slow
def test_weights_that_are_fitted_from_nothing_play_better_than_none(training, tmp_path, monkeypatch):
    board = training.playouts.Board(7, 8, 12)
    monkeypatch.setattr(training.trials, "ROUND", [(board, "safe", 1500)])
    training.trials.gather_round(tmp_path, seed=0)
    [trials] = tmp_path.iterdir()
    table = tmp_path / "weights.txt"
    table.write_text(training.fit.fit(list(training.fit.batches_in(trials)), epochs=60, seed=0).table())
    fitted = array("d", chain.from_iterable(read_table(table))).tobytes()
    assert len(fitted) == len(network.WEIGHTS)

    def win_rate(weights):
        player = training.playouts.Player(board, Effort(endgame_arrangements=20), weights)
        shown, scores = player.play_out(board.view({}), [0], 6000, seed=5)
        return scores[shown <= 8].mean()

    assert win_rate(fitted) > win_rate(bytes(len(fitted))) + 0.01


def test_the_search_of_openings_drops_a_cell_that_is_surely_worse(training):
    board = training.playouts.Board(9, 9, 10)
    play = training.openings._guessing(board, board.view({0: 1}))
    corner, centre = 8, 40
    assert list(training.openings._race(play, [centre, corner], 5000, iter(range(9)))) == [corner]
