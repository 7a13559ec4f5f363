"""The games of a run. A board is drawn only when its game is played."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from typing import TYPE_CHECKING, NamedTuple

from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import Layout
from minesweep_cli.game.record import GameId
from minesweep_cli.layouts.suite import MAX_GAMES, Entry, Suite, draw

if TYPE_CHECKING:  # a job needs the plan, and must not load the YAML reader
    from minesweep_cli.layouts.selection import Selection

_UNSORTED = 100  # a `generate` of this many boards is in random order by itself


class PlanEntry(NamedTuple):
    """An entry of a suite, or the part of one that an update added, at its place in the run."""

    first_index: int  # of its first layout here, in the run
    offset: int  # of the whole entry's first layout, in its suite
    suite: str
    prefix: str  # for its layouts' names, where several suites could share one
    entry: Entry  # its `total` counts the layouts here
    skipped: int = 0  # the entry's layouts that stand earlier in the run
    bot_seed_key: int = 0  # This seeds the controllers on its first layout here, and rises by one for each layout.

    @property
    def indexes(self) -> range:
        return range(self.first_index, self.first_index + self.entry.total)

    def name_at(self, index: int) -> str:
        return self.prefix + self.entry.layout_name(self.skipped + index - self.first_index, self.offset)


class PlannedGame(NamedTuple):
    """What a referee needs to play one game."""

    id: GameId
    layout: Layout
    bot_seed_key: int


class Plan(NamedTuple):
    """Game number `n` is repeat `n % repeat + 1` of the layout at index `n // repeat`."""

    entries: Sequence[PlanEntry]
    indexes: range  # those to play: all, a shard's, or one
    repeat: int

    @property
    def games(self) -> int:
        return len(self.indexes) * self.repeat

    @property
    def layouts(self) -> int:
        """In the whole run."""
        return self.entries[-1].indexes.stop

    @property
    def is_uniform(self) -> bool:
        """Tell whether every board is drawn uniformly, as written and no-guess ones are not."""
        return not any(isinstance(each.entry.source, Layout) or each.entry.source.no_guess for each in self.entries)

    def digests(self) -> tuple[str, str]:
        """Of the boards, and of their names. Results files hold these, so their form must not change."""
        boards, names = sha256(), sha256()
        for placed in self.entries:
            source = placed.entry.source
            if isinstance(source, Layout):
                board: list[object] = [sorted(source.mines), *source.opened]
            else:
                first_click = source.first_click if source.start is None else None
                board = [source.mines, source.seed, first_click, source.no_guess, placed.entry.total]
                board += [placed.skipped] * bool(placed.skipped)
            boards.update(ascii([source.rows, source.cols, source.start, *board]).encode())
            names.update(ascii([placed.suite, placed.name_at(placed.first_index)]).encode())
        return boards.hexdigest(), names.hexdigest()

    def begins_with(self, other: "Plan") -> bool:
        """Tell whether the other plan's boards stand at the same indexes in this one."""
        if len(other.entries) > len(self.entries):
            return False
        return all(
            (ours.first_index, ours.skipped, ours.entry.source)
            == (theirs.first_index, theirs.skipped, theirs.entry.source)
            and ours.entry.total >= theirs.entry.total
            for ours, theirs in zip(self.entries, other.entries, strict=False)
        )

    def entry_at(self, index: int) -> PlanEntry:
        return self.entries[bisect_right(self.entries, index, key=lambda placed: placed.first_index) - 1]

    def number_of(self, index: int, repeat: int) -> int:
        return index * self.repeat + repeat - 1

    def draw(self, numbers: Iterable[int]) -> Iterator[PlannedGame]:
        here = range(0)
        for number in numbers:
            index, repeat = divmod(number, self.repeat)
            if index not in here:
                placed = self.entry_at(index)
                here = placed.indexes
            step = index - placed.first_index
            game_id = GameId(index, repeat + 1, placed.suite, placed.name_at(index))
            yield PlannedGame(game_id, draw(placed.entry.source, placed.skipped + step), placed.bot_seed_key + step)

    def part_for(self, numbers: Iterable[int]) -> "Plan":
        """The same plan, holding only what those games need."""
        needed, here = [], range(0)
        for number in sorted(numbers):
            if number // self.repeat not in here:
                needed.append(self.entry_at(number // self.repeat))
                here = needed[-1].indexes
        return self._replace(entries=needed)

    def with_other_boards(self) -> "Plan":
        """Return a uniform plan with boards that its generators draw far beyond the end of any run."""
        return self._replace(entries=[each._replace(skipped=each.skipped + MAX_GAMES) for each in self.entries])

    def shard(self, number: int, shards: int) -> "Plan":
        """Every Nth layout, so that each shard gets its share of the slow ones."""
        return self._replace(indexes=self.indexes[number - 1 :: shards])

    def only(self, wanted: str) -> "Plan":
        """One layout, by its name or as `#N`. It keeps its index, and so its seeds."""
        if wanted.startswith("#") and wanted[1:].isdecimal() and int(wanted[1:]) - 1 in self.indexes:
            index = int(wanted[1:]) - 1
        else:
            index = next(self._named(wanted), -1)
        if index not in self.indexes:
            first = self.entries[0].name_at(0)
            raise InputError(f'--only: this run has no layout "{wanted}"; give a name, as "{first}", or "#1"')
        return self._replace(indexes=range(index, index + 1))

    def _named(self, wanted: str) -> Iterator[int]:
        """By its name as it stands, and then by its name after its suite's."""
        number = int(wanted[len(wanted.rstrip("0123456789")) :][-12:] or 0) - 1
        for with_suite in (False, True):
            for placed in self.entries:
                prefix = f"{placed.suite}/" * with_suite
                for step in (0, number - placed.skipped, number - placed.skipped - placed.offset):
                    if 0 <= step < placed.entry.total and prefix + placed.name_at(placed.first_index + step) == wanted:
                        yield placed.first_index + step


def make_plan(selection: "Selection", repeat: int) -> Plan:
    """The layouts of each stage follow those of the one before, so that no stored game changes its index."""
    entries: list[PlanEntry] = []
    index = 0
    for stage in range(len(selection.stages)):
        earlier = Counter(dict(enumerate(selection.stages[stage - 1] if stage else ())))
        placed_of_source = earlier.copy()
        added = []
        for source, placed in _named_entries(selection.suites_by_source(stage)):
            skipped = min(earlier[source], placed.entry.total)
            earlier[source] -= skipped
            if total := placed.entry.total - skipped:
                # Unlike an index, a layout's place in its own source stays the same when other sources grow.
                key = index if selection.is_from_an_older_file else (source << 32) + placed_of_source[source]
                entry = placed.entry._replace(total=total)
                added.append(placed._replace(first_index=index, skipped=skipped, entry=entry, bot_seed_key=key))
                index += total
                placed_of_source[source] += total
        if entries and _continues(entries[-1], added[0]):  # as one entry, it is what a new run would plan
            last = entries.pop()
            added[0] = last._replace(entry=last.entry._replace(total=last.entry.total + added[0].entry.total))
        entries += added
    return Plan(entries, range(index), repeat)


def _named_entries(suites_by_source: Sequence[Sequence[Suite]]) -> Iterator[tuple[int, PlanEntry]]:
    """Each with the number of its source, and no index yet."""
    numbered = [(source, suite) for source, suites in enumerate(suites_by_source) for suite in suites]
    labels = _suite_labels([suite for _, suite in numbered])
    several = len(set(labels)) > 1
    uses = Counter(entry.name for _, suite in numbered for entry in suite.entries)
    for (source, suite), label in zip(numbered, labels, strict=True):
        offset = 0
        for entry in suite.entries:
            prefix = f"{label}/" if several and (entry.name is None or uses[entry.name] > 1) else ""
            yield source, PlanEntry(first_index=0, offset=offset, suite=label, prefix=prefix, entry=entry)
            offset += entry.total


def _continues(last: PlanEntry, following: PlanEntry) -> bool:
    same_entry = (last.suite, last.prefix, last.offset) == (following.suite, following.prefix, following.offset)
    return same_entry and following.skipped == last.skipped + last.entry.total


def strata_of(selection: "Selection") -> list[tuple[int, int, bool]]:
    """Return the strata from which a sequential test takes its layouts, by their indexes in a new run.

    A large `generate` is a stratum. So are the other entries of a suite that stand together, and those are shuffled.
    """
    entries = make_plan(selection._replace(stages=selection.stages[-1:]), repeat=1).entries
    strata: list[tuple[int, int, bool]] = []
    for at, placed in enumerate(entries):
        shuffled = placed.entry.total < _UNSORTED and len(entries) > 1
        joins = shuffled and strata and strata[-1][2] and entries[at - 1].suite == placed.suite
        strata.append((strata.pop()[0] if joins else placed.first_index, placed.indexes.stop, shuffled))
    return strata


def _suite_labels(suites: Sequence[Suite]) -> list[str]:
    """Suites of one name from different files are numbered."""
    paths: dict[str, list[object]] = {}
    labels = []
    for suite in suites:
        same_name = paths.setdefault(suite.name, [])
        if suite.path not in same_name:
            same_name.append(suite.path)
        number = same_name.index(suite.path) + 1
        labels.append(suite.name if number == 1 else f"{suite.name}#{number}")
    return labels
