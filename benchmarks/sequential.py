"""How often `compare --sequential` errs, by seeded simulation at the default margin."""

import random
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from harness import Figure

from minesweep_cli.stats.sequential import DEFAULT_MARGIN, SequentialTest

TRIALS = 1000


def measure(folder: Path) -> Iterator[Figure]:
    rng = random.Random(1)
    for split in (0.04, 0.2):  # the share of layouts that only one side wins
        for name, difference in (("false fails, equal bots", 0.0), ("false passes, 2 points worse", -DEFAULT_MARGIN)):
            weights = (split - difference) / 2, 1 - split, (split + difference) / 2
            errors, lengths = 0, []
            for _ in range(TRIALS):
                test, layouts = SequentialTest(DEFAULT_MARGIN), 1
                while not test.add(rng.choices((-1, 0, 1), weights)[0]):
                    layouts += 1
                errors += (test.verdict == "worse") != (difference < 0)
                lengths.append(layouts)
            measured = f"{errors / TRIALS:.1%}, after a median of {median(lengths):,.0f} layouts"
            yield Figure(f"{name}, differing on {split:.0%} of layouts", measured)
