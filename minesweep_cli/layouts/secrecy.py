"""Tells how well a run's boards are hidden from the authors of the controllers."""

import re

from minesweep_cli import bundled
from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.generate import Generator
from minesweep_cli.layouts.selection import Selection
from minesweep_cli.layouts.suite import Secrecy, Suite
from minesweep_cli.parsing.decoding import to_text
from minesweep_cli.signatures import head_of

_GUESSABLE = 2**48  # A controller could try all seeds below this.


def secrecy_of(selection: Selection) -> Secrecy:
    """Return "public" if anyone can look the boards up, "secret" if no one can guess their seed, and else "private"."""
    if selection.has_secret_seed or not _is_guessable(selection.seed or 0):
        return "secret"
    for suite in selection.suites:
        if not all(map(_is_guessable, _seeds_of(suite))):
            return "secret"
    if all(source.bundled == source.suites and not selection.reseeds(source) for source in selection.sources):
        return "public"
    return "private"


def is_predictable(selection: Selection) -> bool:
    """Tell whether a controller could look up some of the boards, or find their seed by brute force."""
    for source, suites in zip(selection.sources, selection.suites_by_source(), strict=True):
        if not selection.reseeds(source):
            if source.bundled or any(_is_guessable(seed) for suite in suites for seed in _seeds_of(suite)):
                return True
        elif _is_guessable(selection.seed_of(source) or 0):
            return True
        elif not source.is_standard and any(isinstance(suite.entries[0].source, Layout) for suite in source.bundled):
            return True  # In a folder of several suites, a seed leaves the written ones as they are.
    return False


def _seeds_of(suite: Suite) -> list[int]:
    """Return the seeds of a suite's generators, and the seed from which `layouts generate` wrote its file."""
    seeds = [entry.source.seed for entry in suite.entries if isinstance(entry.source, Generator)]
    if suite.path in bundled.suites().values():  # No bundled suite has a secret seed.
        return seeds
    first_line = to_text(head_of(suite.path, 400))
    if found := re.search(r"# minesweep layouts generate .*--seed (-?\d{1,30})", first_line):
        seeds.append(int(found[1]))
    return seeds


def _is_guessable(seed: int) -> bool:
    # `--seed` gives a second generator of one size the same seed, plus a multiple of 2**64.
    return min(seed % 2**64, -seed % 2**64) < _GUESSABLE
