"""The layouts that `--layouts`, `--games` and `--seed` choose."""

from collections import Counter
from collections.abc import Sequence

from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.entries import MAX_SEED, MIN_SEED
from minesweep_cli.layouts.find import find_suites
from minesweep_cli.layouts.generate import Generator
from minesweep_cli.layouts.suite import Entry, Suite, refuse_hopeless
from minesweep_cli.text import count


def choose_suites(sources: Sequence[str], games: int | None, seed: int | None) -> list[Suite]:
    """The suites of `--layouts`, cut or grown by `--games` and dealt by `--seed`."""
    suites: list[Suite] = []
    for source in dict.fromkeys(sources):
        found = find_suites(source)
        suites += found if games is None else _first(found, games)
    if seed is not None:
        suites = _reseeded(suites, seed)
    refuse_hopeless(suites)
    return suites


def check_seed(seed: int) -> None:
    if not MIN_SEED <= seed <= MAX_SEED:
        raise InputError(f"--seed: it must be from {MIN_SEED:,} to {MAX_SEED:,}")


def shortfall(suites: Sequence[Suite], games: int | None) -> str:
    """A notice for `--games N` where fewer layouts exist."""
    total = sum(suite.total for suite in suites)
    if games is None or total >= games:
        return ""
    return f"Only {count(total, 'layout')} to play: a suite grows to --games only if it is one `generate`."


def _first(suites: list[Suite], games: int) -> list[Suite]:
    [first, *others] = suites
    if not others and len(first.entries) == 1 and not isinstance(first.entries[0].source, Layout):
        return [first._replace(entries=(first.entries[0]._replace(total=games),))]
    cut = []
    for suite in suites:
        entries = []
        for entry in suite.entries:
            if games:
                entries.append(entry._replace(total=min(entry.total, games)))
                games -= entries[-1].total
        if entries:
            cut.append(suite._replace(entries=tuple(entries)))
    return cut


def _reseeded(suites: list[Suite], seed: int) -> list[Suite]:
    check_seed(seed)
    twins = Counter[tuple[int, int, int]]()

    def reseed(entry: Entry) -> Entry:
        if not isinstance(entry.source, Generator):
            return entry
        # Under one seed, two generators of one size would deal the same boards twice.
        size = entry.source.rows, entry.source.cols, entry.source.mines
        own_seed = seed + (twins[size] << 64)
        twins[size] += 1
        return entry._replace(source=entry.source._replace(seed=own_seed))

    return [suite._replace(entries=tuple(map(reseed, suite.entries))) for suite in suites]
