"""This module estimates the chance of winning a position, with a small neural network that reads its features.

`weights.txt` holds the network, which `python training fit` fits to games that were played out. The twin in C is
`kernel/network.h`.

Features and weights are rounded to whole numbers of 1/1024. All the sums are then exact, in any order, so every build
on every machine gets the same ones.
"""

from array import array
from itertools import chain
from math import exp
from operator import mul

from minesweep_cli.solver.features import features_of
from minesweep_cli.solver.odds import Odds
from minesweep_cli.solver.position import Position
from minesweep_cli.solver.tables import WEIGHTS_FILE, read_table

ONE = 1024
_TABLE = read_table(WEIGHTS_FILE)
_LIMITS, *_INPUT_WEIGHTS, _OUTPUT_WEIGHTS, [_BIAS] = _TABLE
_UNITS = list(zip(*_INPUT_WEIGHTS, strict=True))  # Each unit has a weight for each feature, and then its bias.
WEIGHTS = array("d", chain.from_iterable(_TABLE)).tobytes()  # The kernel takes the table in this form.


def rating_of(position: Position, odds: Odds) -> float:
    """Return the estimated chance of winning a position.

    The estimates are fitted to tell apart the positions that one guess or another leads to. Only their differences are
    accurate.
    """
    if odds.arrangement_count == 1:
        return 1.0
    # A feature is cut off at the largest value that the fit saw, as on a huge board it could be far larger.
    features = features_of(position, odds)
    inputs = [min(int(feature * ONE + 0.5), limit) for feature, limit in zip(features, _LIMITS, strict=True)]
    inputs.append(ONE)  # This input carries the units' biases.
    total = _BIAS * ONE * ONE
    for unit, output_weight in zip(_UNITS, _OUTPUT_WEIGHTS, strict=True):
        total += output_weight * max(0, sum(map(mul, inputs, unit)))
    return 1 / (1 + exp(min(-total / ONE**3, 30)))
