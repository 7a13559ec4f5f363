"""Cuts a run's layouts down to a few boards of each size, which is what `minesweep check` plays."""

from collections import Counter

from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.selection import Selection, Source, select
from minesweep_cli.layouts.suite import Suite

_BOARDS_OF_A_SIZE = 3


def a_few_of_each_size(selection: Selection) -> Selection:
    """Return a selection that has, from each suite, only the first few boards of each size."""
    sources = []
    for source, suites in zip(selection.sources, selection.suites_by_source(), strict=True):
        sources.append(Source(source.typed, list(map(_sample, suites)), source.files))
    return select(sources, games=None, seed=None)


def _sample(suite: Suite) -> Suite:
    taken = Counter[tuple[int, int]]()
    entries = []
    for entry, layouts_before in suite.entries_with_offsets():
        size = entry.source.rows, entry.source.cols
        total = min(entry.total, _BOARDS_OF_A_SIZE - taken[size])
        if not total:
            continue
        taken[size] += total
        name = entry.name
        if name is None:  # Such an entry's layouts are named by their places in the suite, which the sample changes.
            first_number = entry.layout_name(0, layouts_before)
            name = first_number if isinstance(entry.source, Layout) else f"{size[0]}x{size[1]}"
        entries.append(entry._replace(name=name, total=total))
    return suite._replace(entries=tuple(entries))
