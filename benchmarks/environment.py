"""The Gymnasium environment beside `--isolation none`, with the same moves, on one core."""

import time
from collections.abc import Iterator
from pathlib import Path

import gymnasium
from harness import Figure, minesweep, one_core, write_oracle

from minesweep_cli.game.packing import opened_by, opening
from minesweep_cli.game.rules import Game
from minesweep_cli.layouts.generate import Generator

GAMES = 20_000


def measure(folder: Path) -> Iterator[Figure]:
    oracle, _ = write_oracle(folder, Generator(9, 9, 10, seed=1, first_click="any"), GAMES)
    env = gymnasium.make("minesweep_cli.gym:Minesweep-v0", layouts=folder / oracle[3])
    answers = []
    for number in range(GAMES):  # a seed gives the same boards twice, so the first pass can work out the moves
        env.reset(seed=None if number else 1)
        game = Game(env.unwrapped._game.layout)
        game.play(opening(cell) for cell in range(81) if cell not in game.mines)
        answers.append(opened_by(game.played))
    with one_core():
        began, wins = time.perf_counter(), 0
        for number, actions in enumerate(answers):
            env.reset(seed=None if number else 1)
            for action in actions:
                wins += env.step(action)[1]
        ours = GAMES / (time.perf_counter() - began)
        assert wins == GAMES
        start_up, whole = (
            minesweep("run", *oracle, "--isolation", "none", "--games", games, folder=folder).seconds
            for games in (1, GAMES)
        )
    theirs = GAMES / (whole - start_up)
    measured = f"{ours / theirs:.2f}× ({ours:,.0f} games/s against {theirs:,.0f})"
    yield Figure("the environment against `--isolation none`", measured, "1× or better", ours >= theirs)
