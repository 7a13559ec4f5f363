"""Learns from its own games which clicks it survives, and saves the weights beside the controller."""

import gymnasium
import numpy as np
from minesweeper_controller import WEIGHTS, choose, features, risks

ROUNDS, GAMES, BATCH, RATE = 30, 150, 64, 0.1

env = gymnasium.make("minesweep_cli.gym:Minesweep-v0", layouts="beginner")
env.reset(seed=1)
env.action_space.seed(1)
chance = np.random.default_rng(1)
first, second = (chance.normal(0, 0.1, shape).astype(np.float32) for shape in ((100, 64), 64))
seen, died = [], []
for number in range(1, ROUNDS + 1):
    wins = 0
    for _ in range(GAMES):
        (board, info), over = env.reset(), False
        while not over:
            explores = chance.random() < 0.15
            action = env.action_space.sample(info["action_mask"]) if explores else choose(board, first, second)
            seen.append(features(board)[action].copy())
            board, reward, over, _, info = env.step(action)
            died.append(info["outcome"] == "mine")
        wins += reward
    inputs, targets = np.array(seen), np.array(died, np.float32)
    for batch in chance.integers(len(seen), size=(1000, BATCH)):  # gradient descent on the logistic loss
        hidden, odds = risks(inputs[batch], first, second)
        error = (1 / (1 + np.exp(-odds)) - targets[batch]) / BATCH
        first -= RATE * inputs[batch].T @ (np.outer(error, second) * (hidden > 0))
        second -= RATE * hidden.T @ error
    print(f"round {number}: won {wins:.0f} of {GAMES} while exploring")
np.savez(WEIGHTS, first=first, second=second)
