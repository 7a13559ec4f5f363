"""Numbers the layouts and the games of a run. A generated board is drawn only when its game is played.

A layout's index is its place in the run, from 0. An entry of a suite is either one written layout or a generator of
many. A run grows in stages: the first stage has the layouts that it began with, and each `--update` may add another.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from typing import TYPE_CHECKING, NamedTuple

from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import Layout
from minesweep_cli.game.record import GameId
from minesweep_cli.layouts.suite import MAX_GAMES, Entry, Suite, draw

if TYPE_CHECKING:  # The processes that play games import this module, and must not load the YAML reader.
    from minesweep_cli.layouts.selection import Selection

_LARGE_ENTRY = 100  # An entry that generates this many boards is in random order by itself, and needs no shuffling.
_SEED_KEYS_PER_SOURCE = 2**32  # Each `--layouts` has its own range of this many keys for seeding controllers.
_MOST_DIGITS = 12  # No layout's number is this long, and Python refuses to convert very long numbers.


class PlanEntry(NamedTuple):
    """Holds one entry of a suite, and the index in the run at which its layouts begin.

    If an update extended the entry, its layouts may be split into several parts, with one PlanEntry for each part.
    """

    first_index: int  # This is the index in the run of this part's first layout.
    offset: int  # This many layouts come before the whole entry in its suite.
    suite: str
    prefix: str  # This goes before the layouts' names, where several suites could have the same names.
    entry: Entry  # The entry's `total` counts only the layouts of this part.
    skipped: int = 0  # This many of the entry's layouts are in earlier parts.
    bot_seed_key: int = 0  # This seeds the controllers on this part's first layout, and rises by one for each layout.

    @property
    def indexes(self) -> range:
        """Return the range of indexes that the layouts of this PlanEntry have in the run."""
        return range(self.first_index, self.first_index + self.entry.total)

    def name_at(self, index: int) -> str:
        """Return the name of the layout that has this index in the run."""
        return self.prefix + self.entry.layout_name(self.skipped + index - self.first_index, self.offset)


class PlannedGame(NamedTuple):
    """Holds what a referee needs to play one game."""

    id: GameId
    layout: Layout
    bot_seed_key: int  # The seed of the controller's own randomness is derived from this number.


class Plan(NamedTuple):
    """Lists the games that each controller plays in a run.

    The games are numbered from 0, layout by layout: game `n` is repeat `n % repeat + 1` of layout `n // repeat`.
    """

    entries: Sequence[PlanEntry]
    indexes: range  # These layouts are to be played: all of the run's, a shard's, or the one that `--only` names.
    repeat: int

    @property
    def games(self) -> int:
        """Return the number of games that each controller is to play."""
        return len(self.indexes) * self.repeat

    @property
    def layout_count(self) -> int:
        """Return the number of layouts in the whole run, including those of other shards."""
        return self.entries[-1].indexes.stop

    @property
    def is_uniform(self) -> bool:
        """Tell whether every board is drawn uniformly at random, which written and no-guess boards are not."""
        sources = (placed.entry.source for placed in self.entries)
        return not any(isinstance(source, Layout) or source.no_guess for source in sources)

    def digests(self) -> tuple[str, str]:
        """Return a hash of the run's boards and a hash of their names.

        Results files hold these hashes, so the way in which they are computed must never change.
        """
        boards = sha256()
        names = sha256()
        for placed in self.entries:
            boards.update(ascii(_facts_of_boards(placed)).encode())
            names.update(ascii([placed.suite, placed.name_at(placed.first_index)]).encode())
        return boards.hexdigest(), names.hexdigest()

    def begins_with(self, other: "Plan") -> bool:
        """Tell whether every board of the other plan has the same index in this plan."""
        if len(other.entries) > len(self.entries):
            return False
        for ours, theirs in zip(self.entries, other.entries, strict=False):
            if (ours.first_index, ours.skipped) != (theirs.first_index, theirs.skipped):
                return False
            if ours.entry.source != theirs.entry.source or ours.entry.total < theirs.entry.total:
                return False
        return True

    def entry_at(self, index: int) -> PlanEntry:
        """Return the entry that holds the layout with this index."""
        return self.entries[bisect_right(self.entries, index, key=lambda placed: placed.first_index) - 1]

    def number_of(self, index: int, repeat: int) -> int:
        """Return the number of the game that is this repeat, counted from 1, of the layout with this index."""
        return index * self.repeat + repeat - 1

    def index_of(self, number: int) -> int:
        """Return the index of the layout on which the game with this number is played."""
        return number // self.repeat

    def draw(self, numbers: Iterable[int]) -> Iterator[PlannedGame]:
        """Yield the games with these numbers, and draw each game's board as it is needed."""
        # Most games are in the same entry as the game before, so for speed the entry is looked up only if it changes.
        indexes_of_entry = range(0)
        for number in numbers:
            index, earlier_repeats = divmod(number, self.repeat)
            if index not in indexes_of_entry:
                placed = self.entry_at(index)
                indexes_of_entry = placed.indexes
            step = index - placed.first_index
            game_id = GameId(index, earlier_repeats + 1, placed.suite, placed.name_at(index))
            yield PlannedGame(game_id, draw(placed.entry.source, placed.skipped + step), placed.bot_seed_key + step)

    def part_for(self, numbers: Iterable[int]) -> "Plan":
        """Return the plan with only the entries that these games need, which is cheaper to send to another process."""
        needed = []
        indexes_of_entry = range(0)
        for number in sorted(numbers):
            index = number // self.repeat
            if index not in indexes_of_entry:
                placed = self.entry_at(index)
                indexes_of_entry = placed.indexes
                needed.append(placed)
        return self._replace(entries=needed)

    def with_other_boards(self) -> "Plan":
        """Return a plan of the same shape whose boards no real run plays.

        Each generator skips MAX_GAMES boards ahead. A written layout cannot be replaced in that way, so this is only
        for plans whose boards are all generated.
        """
        return self._replace(entries=[placed._replace(skipped=placed.skipped + MAX_GAMES) for placed in self.entries])

    def shard(self, number: int, shards: int) -> "Plan":
        """Return the plan for shard `number`, counted from 1, of a run that is split into `shards` parts.

        The layouts are dealt to the shards round-robin, so that each shard gets its share of the slow layouts.
        """
        return self._replace(indexes=self.indexes[number - 1 :: shards])

    def only(self, wanted: str) -> "Plan":
        """Return the plan for one layout, given by its name or as `#N`. The layout keeps its index and its seeds."""
        index = self._index_by_number(wanted)
        if index is None:
            index = self._index_by_name(wanted)
        if index is None or index not in self.indexes:
            first = self.entries[0].name_at(0)
            raise InputError(f'--only: this run has no layout "{wanted}"; give a name, as "{first}", or "#1"')
        return self._replace(indexes=range(index, index + 1))

    def _index_by_number(self, wanted: str) -> int | None:
        """Return the index of the run's Nth layout if `wanted` is `#N` and that layout is to be played."""
        if not re.fullmatch(r"#\d{1,12}", wanted):
            return None
        index = int(wanted[1:]) - 1
        return index if index in self.indexes else None

    def _index_by_name(self, wanted: str) -> int | None:
        """Return the index of the first layout named `wanted`. If there is none, try `wanted` as `SUITE/NAME`."""
        digits = wanted[len(wanted.rstrip("0123456789")) :]
        final_number = int(digits[-_MOST_DIGITS:]) if digits else 0
        for with_suite in (False, True):
            for placed in self.entries:
                prefix = f"{placed.suite}/" if with_suite else ""
                for index in _indexes_whose_name_may_end_in(final_number, placed):
                    if prefix + placed.name_at(index) == wanted:
                        return index
        return None


def _indexes_whose_name_may_end_in(number: int, placed: PlanEntry) -> list[int]:
    """Return the indexes of the few layouts in this entry whose names could end in `number`.

    The caller then need not list every name. A written layout may have any name. Other layouts are numbered from 1,
    within their entry or within their suite.
    """
    numbered_in_entry = placed.first_index + number - 1 - placed.skipped
    numbered_in_suite = numbered_in_entry - placed.offset
    return [index for index in (placed.first_index, numbered_in_entry, numbered_in_suite) if index in placed.indexes]


def _facts_of_boards(placed: PlanEntry) -> list[object]:
    """Return the values that determine the entry's boards.

    Results files store a hash of these values, so the content and the order of the list must never change.
    """
    source = placed.entry.source
    facts: list[object] = [source.rows, source.cols, source.start]
    if isinstance(source, Layout):
        return [*facts, sorted(source.mines), *source.opened]
    first_click = source.first_click if source.start is None else None
    facts += [source.mines, source.seed, first_click, source.no_guess, placed.entry.total]
    if placed.skipped:
        facts.append(placed.skipped)
    return facts


def make_plan(selection: "Selection", repeat: int) -> Plan:
    """Return the plan that plays each of the selected layouts `repeat` times.

    The layouts that an update added follow all earlier layouts, so that no stored game changes its index.
    """
    entries: list[PlanEntry] = []
    layout_count = 0
    for stage in range(len(selection.stages)):
        added = _entries_added_in(selection, stage, first_index=layout_count)
        layout_count += sum(placed.entry.total for placed in added)
        if entries and _continues(entries[-1], added[0]):
            # Joined into one entry, the two parts are just what a new run of these layouts would plan.
            last = entries.pop()
            added[0] = last._replace(entry=last.entry._replace(total=last.entry.total + added[0].entry.total))
        entries += added
    return Plan(entries, range(layout_count), repeat)


def _entries_added_in(selection: "Selection", stage: int, first_index: int) -> list[PlanEntry]:
    """Return the entries, or parts of entries, that this stage adds to the run, placed from `first_index` on."""
    # For each source, which is one `--layouts`, this counts the layouts that earlier stages have placed.
    placed_earlier = dict(enumerate(selection.stages[stage - 1])) if stage else {}
    added = []
    index = first_index
    for source, entries in enumerate(_unplaced_entries(selection.suites_by_source(stage))):
        place_in_source = placed_earlier.get(source, 0)
        left_to_skip = place_in_source
        for unplaced in entries:
            skipped = min(left_to_skip, unplaced.entry.total)
            left_to_skip -= skipped
            total = unplaced.entry.total - skipped
            if not total:
                continue
            # Unlike its index, a layout's place in its own source stays the same when other sources grow.
            key = index if selection.bot_seeds_follow_indexes else source * _SEED_KEYS_PER_SOURCE + place_in_source
            entry = unplaced.entry._replace(total=total)
            added.append(unplaced._replace(first_index=index, skipped=skipped, entry=entry, bot_seed_key=key))
            index += total
            place_in_source += total
    return added


def _unplaced_entries(suites_by_source: Sequence[Sequence[Suite]]) -> Iterator[list[PlanEntry]]:
    """Yield a list of plan entries for each `--layouts` option.

    The entries already have their names, but their indexes in the run are not set yet.
    """
    all_suites = [suite for suites in suites_by_source for suite in suites]
    labels = _suite_labels(all_suites)
    has_several_suites = len(set(labels.values())) > 1
    uses_of_name = Counter(entry.name for suite in all_suites for entry in suite.entries)
    for suites in suites_by_source:
        entries = []
        for suite in suites:
            label = labels[suite.name, suite.path]
            offset = 0
            for entry in suite.entries:
                name_may_clash = entry.name is None or uses_of_name[entry.name] > 1
                prefix = f"{label}/" if has_several_suites and name_may_clash else ""
                entries.append(PlanEntry(first_index=0, offset=offset, suite=label, prefix=prefix, entry=entry))
                offset += entry.total
        yield entries


def _suite_labels(suites: Sequence[Suite]) -> dict[tuple[str, object], str]:
    """Return the name by which reports show each suite, keyed by the suite's own name and its path.

    If suites from different files have the same name, the second is shown as `NAME#2`, and so on.
    """
    labels: dict[tuple[str, object], str] = {}
    files_with_name = Counter[str]()
    for suite in suites:
        if (suite.name, suite.path) not in labels:
            files_with_name[suite.name] += 1
            number = files_with_name[suite.name]
            labels[suite.name, suite.path] = suite.name if number == 1 else f"{suite.name}#{number}"
    return labels


def _continues(last: PlanEntry, following: PlanEntry) -> bool:
    """Tell whether `following` is the next part of the same entry as `last`."""
    same_entry = (last.suite, last.prefix, last.offset) == (following.suite, following.prefix, following.offset)
    return same_entry and following.skipped == last.skipped + last.entry.total


class Stratum(NamedTuple):
    """A range of indexes whose layouts are alike. A sequential test takes a fair share from each such range."""

    start: int
    stop: int  # This is the index after the last one.
    is_shuffled: bool  # If this is true, the test takes the layouts in a fixed random order.


def strata_of(selection: "Selection") -> list[Stratum]:
    """Divide the layouts into ranges of indexes, which a sequential test samples evenly.

    The indexes are those that the layouts would have in a new run, even if updates added some of the layouts later.

    An entry that generates many boards is a range of its own. Neighbouring smaller entries of one suite form one range,
    which is shuffled, because a suite may be sorted from easy to hard.
    """
    entries = make_plan(selection._replace(stages=selection.stages[-1:]), repeat=1).entries
    strata: list[Stratum] = []
    previous_suite = None
    for placed in entries:
        is_shuffled = placed.entry.total < _LARGE_ENTRY and len(entries) > 1
        if is_shuffled and placed.suite == previous_suite and strata[-1].is_shuffled:
            strata[-1] = strata[-1]._replace(stop=placed.indexes.stop)
        else:
            strata.append(Stratum(placed.first_index, placed.indexes.stop, is_shuffled))
        previous_suite = placed.suite
    return strata
