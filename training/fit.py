"""Fits the network of `solver/network.py` to trials, and writes `solver/weights.txt`.

The look-ahead only compares guesses in one position. So the fit is judged by how well it predicts the differences
between the guesses of a trial, which were played on the same layouts. A plain fit to the scores spends the network on
how good the whole position is, and guesses worse.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from playouts import FEATURES, Board, Declined, Player
from trials import GUESSES, LAYOUTS

from minesweep_cli.solver.effort import Effort
from minesweep_cli.solver.network import ONE

UNITS = 32
_TRIALS_IN_A_BATCH = 32
_BATCHES_IN_A_STEP = 8
_LEARNING_RATE = 0.006
_WEIGHT_DECAY = 0.02
_PLAIN_FIT = 0.002  # The plain fit to the scores has this small weight, which keeps a rating near a chance of winning.
_RARE = 0.004  # A count with a smaller chance is left out.


class Batch(NamedTuple):
    """Holds a few trials. Each array has an entry for each position that one of their guesses can lead to."""

    features: np.ndarray
    guess: np.ndarray  # This is trial * GUESSES + the guess's number in its trial.
    chance: np.ndarray  # This is the exact chance that the guess leads here.
    games: np.ndarray  # This share of the trial's layouts led here.
    score: np.ndarray  # This is the sum of the scores of those games, divided by the number of the trial's layouts.


def batches_in(path: Path) -> Iterator[Batch]:
    """Yield the trials of a file in batches, with the features that the kernel finds today."""
    file = dict(np.load(path))
    player = Player(Board(*file["board"].tolist()), Effort())
    for first in range(0, len(file["views"]), _TRIALS_IN_A_BATCH):
        trials = slice(first, first + _TRIALS_IN_A_BATCH)
        chances = np.zeros(file["games"][trials].shape, np.float32)
        features = np.zeros((*chances.shape, FEATURES), np.float32)
        for trial, (view, padded) in enumerate(zip(file["views"][trials], file["cells"][trials], strict=True)):
            cells = padded[padded >= 0].tolist()
            with suppress(Declined):
                chances[trial, : len(cells)], features[trial, : len(cells)] = player.describe(view, cells)
        kept = chances > _RARE
        games, scores = file["games"][trials][kept], file["scores"][trials][kept]
        yield Batch(features[kept], np.flatnonzero(kept) // 9, chances[kept], games / LAYOUTS, scores / LAYOUTS)


def joined(batches: list[Batch]) -> Batch:
    stride = _TRIALS_IN_A_BATCH * GUESSES
    renumbered = [batch._replace(guess=batch.guess + index * stride) for index, batch in enumerate(batches)]
    return Batch(*map(np.concatenate, zip(*renumbered, strict=True)))


def errors_of(batch: Batch, ratings: np.ndarray) -> np.ndarray:
    """Return, for each guess, by how much the ratings overestimate it, less the mean of that over its trial.

    A guess's own luck does not count: each game is set against the rating of the position that it led to.
    """
    size = (batch.guess[-1] // GUESSES + 1) * GUESSES
    errors = np.bincount(batch.guess, batch.games * ratings - batch.score, size).reshape(-1, GUESSES)
    is_tried = np.bincount(batch.guess, minlength=size).reshape(-1, GUESSES) > 0
    means = errors.sum(axis=1, keepdims=True) / np.maximum(is_tried.sum(axis=1, keepdims=True), 1)
    return ((errors - means) * is_tried).ravel().astype(np.float32)


class Network:
    """Holds the weights while they are fitted. They apply to features that are scaled to mean 0 and deviation 1."""

    def __init__(self, sample: np.ndarray, random: np.random.Generator) -> None:
        self.means, self.deviations = sample.mean(axis=0), sample.std(axis=0) + 1e-3
        self.limits = sample.max(axis=0)
        shapes = [(FEATURES, UNITS), (UNITS,), (UNITS,), (1,)]
        self.weights = [random.normal(0, 0.1, shape).astype(np.float32) for shape in shapes]

    def forward(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the scaled features, the outputs of the units, and the ratings."""
        inputs, biases, outputs, bias = self.weights
        scaled = (np.minimum(features, self.limits) - self.means) / self.deviations
        units = np.maximum(scaled @ inputs + biases, 0)
        return scaled, units, 1 / (1 + np.exp(-np.clip(units @ outputs + bias, -30, 30)))

    def gradients(self, batch: Batch) -> list[np.ndarray]:
        scaled, units, ratings = self.forward(batch.features)
        by_rating = errors_of(batch, ratings)[batch.guess] * batch.chance
        by_rating += _PLAIN_FIT * (batch.games * ratings - batch.score)
        by_total = by_rating * ratings * (1 - ratings)
        by_unit = np.outer(by_total, self.weights[2]) * (units > 0)
        return [scaled.T @ by_unit, by_unit.sum(axis=0), by_total @ units, by_total.sum(keepdims=True)]

    def table(self) -> str:
        """Return the text of `weights.txt`, whose weights apply to the features as they are."""
        inputs, biases, outputs, bias = self.weights
        inputs = np.round(inputs / self.deviations[:, None] * ONE) / ONE
        parts = {
            "These are the largest values of the features.": [self.limits],
            "Each row holds one feature's weight in each unit.": inputs,
            "These are the biases of the units.": [biases - self.means @ inputs],
            "These are the weights of the units' outputs, and the bias of their sum.": [outputs, bias],
        }
        lines = [
            f"# `python training fit` writes this file, and network.py reads it. Each number is in units of 1/{ONE}."
        ]
        for comment, rows in parts.items():
            lines.append(f"# {comment}")
            lines += [" ".join(str(round(number * ONE)) for number in row) for row in rows]
        return "\n".join(lines) + "\n"


def fit(batches: list[Batch], epochs: int, seed: int) -> Network:
    """Fit a new network by the method AdamW, with a learning rate that falls to 0 along half a cosine."""
    random = np.random.default_rng(seed)
    network = Network(np.concatenate([batch.features for batch in batches[::10]]), random)
    momenta = [np.zeros_like(weights) for weights in network.weights]
    squares = [np.zeros_like(weights) for weights in network.weights]
    order = np.concatenate([random.permutation(len(batches)) for _ in range(epochs)])
    steps = np.array_split(order, max(1, len(order) // _BATCHES_IN_A_STEP))
    for step, indexes in enumerate(steps, 1):
        rate = _LEARNING_RATE * min(1, step / 100) * float(1 + np.cos(np.pi * step / len(steps))) / 2
        gradients = network.gradients(joined([batches[index] for index in indexes]))
        for weights, gradient, momentum, square in zip(network.weights, gradients, momenta, squares, strict=True):
            momentum += 0.1 * (gradient - momentum)
            square += 0.001 * (gradient**2 - square)
            weights -= rate * (momentum / np.sqrt(square / (1 - 0.999**step) + 1e-16) + _WEIGHT_DECAY * weights)
    return network
