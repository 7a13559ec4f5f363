"""The layouts of a run: what `--layouts`, `--games` and `--seed` choose, and how a results file keeps that."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from minesweep_cli import bundled
from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import FirstClick, Layout
from minesweep_cli.layouts.entries import MAX_SEED, MIN_SEED, crowding
from minesweep_cli.layouts.finding import find_suites
from minesweep_cli.layouts.generate import Generator
from minesweep_cli.layouts.reading import read_file
from minesweep_cli.layouts.suite import Entry, Suite, refuse_hopeless
from minesweep_cli.text import count

RANDOM = "random"


class Source(NamedTuple):
    """One `--layouts`, whole and with its own seeds."""

    typed: str
    suites: list[Suite]
    files: tuple[str, ...] = ()  # These are the real paths from which it was read. A stored source has none.
    is_standard: bool = False  # If this is true, a seed redraws its written boards. It is false in older files.
    secret_seed: int | None = None  # A bundled suite gets one where it is played for marks without --seed.

    @property
    def bundled(self) -> list[Suite]:
        """Return the source's suites that are bundled ones, or copies of bundled ones."""
        found = []
        for suite in self.suites:
            ours = bundled.suites().get(suite.name)
            if ours and (suite.path == ours or _boards([suite]) == _bundled_boards(ours)):
                found.append(suite)
        return found

    @property
    def takes_a_seed(self) -> bool:
        return self.is_standard or any(isinstance(board, Generator) for board, _ in _boards(self.suites))

    def seeded_like(self, stored: "Source") -> "Source":
        return self._replace(is_standard=self.is_standard and stored.is_standard, secret_seed=stored.secret_seed)

    def first(self, games: int | None) -> list[Suite]:
        """Its first layouts. A source that is one `generate` grows to that many."""
        [first, *others] = self.suites
        if games is None:
            return self.suites
        if not others and len(first.entries) == 1 and not isinstance(first.entries[0].source, Layout):
            return [first._replace(entries=(first.entries[0]._replace(total=games),))]
        cut = []
        for suite in self.suites:
            entries = []
            for entry in suite.entries:
                if games:
                    entries.append(entry._replace(total=min(entry.total, games)))
                    games -= entries[-1].total
            if entries:
                cut.append(suite._replace(entries=tuple(entries)))
        return cut

    def total(self, games: int | None) -> int:
        return sum(suite.total for suite in self.first(games))


class Selection(NamedTuple):
    sources: list[Source]
    games: int | None  # the option, as last given
    seed: int | None
    seed_is_secret: bool
    # How many layouts of each source the run has: as it began, and then after each update that added some.
    stages: list[list[int]]
    first_click: FirstClick | None = None  # This replaces the rule of every generator that has no start.
    is_from_an_older_file: bool = False  # Before version 3, a controller's seed followed the layout's position.

    @property
    def has_secret_seed(self) -> bool:
        return self.seed_is_secret or any(source.secret_seed for source in self.sources)

    def seed_of(self, source: Source) -> int | None:
        return source.secret_seed if self.seed is None else self.seed

    def reseeds(self, source: Source) -> bool:
        return self.seed_of(source) is not None and source.takes_a_seed

    def suites_by_source(self, stage: int = -1) -> list[list[Suite]]:
        """Return each source's suites, cut to the layouts of that stage, with the run's seed and first click."""
        twins = Counter[tuple[int, int, int]]()

        def reseeded(entry: Entry, seed: int) -> Entry:
            if not isinstance(entry.source, Generator):
                return entry
            # Under one seed, two generators of one size would draw the same boards twice.
            size = entry.source.rows, entry.source.cols, entry.source.mines
            own_seed = seed + (twins[size] << 64)
            twins[size] += 1
            return entry._replace(source=entry.source._replace(seed=own_seed))

        by_source = []
        for source, total in self._totals(stage):
            suites, seed = source.first(total), self.seed_of(source)
            if seed is not None and source.is_standard:
                suites = [_standard_redrawn(suite, seed) for suite in suites]
            elif seed is not None:
                suites = [each._replace(entries=tuple(reseeded(e, seed) for e in each.entries)) for each in suites]
            if self.first_click:
                suites = [_with_first_click(suite, self.first_click) for suite in suites]
            by_source.append(suites)
        return by_source

    @property
    def first_clicks(self) -> set[FirstClick]:
        """Return the rules of the generated layouts that have no start."""
        boards = (board for source, total in self._totals() for board, _ in _boards(source.first(total)))
        generators = (board for board in boards if isinstance(board, Generator) and board.start is None)
        return {self.first_click or generator.first_click for generator in generators}

    def refuse_an_idle_seed(self) -> None:
        played = (source._replace(suites=source.first(total)) for source, total in self._totals())
        if self.seed is not None and not any(source.takes_a_seed for source in played):
            raise InputError(
                "--seed changes nothing here, as these layouts are written out; leave it out, or name a generated "
                "suite such as beginner. To vary a controller's own randomness, use --bot-seed"
            )

    def _totals(self, stage: int = -1) -> Iterator[tuple[Source, int]]:
        return zip(self.sources, self.stages[stage], strict=False)

    def for_marks(self, kept: int) -> "Selection":
        """Return the selection with a secret seed on each bundled suite. The first `kept` sources do not change."""
        if self.seed is not None:
            return self
        seed = next((source.secret_seed for source in self.sources if source.secret_seed), _secret_seed())
        sources = self.sources[:kept]
        for source in self.sources[kept:]:
            if not source.bundled:
                sources.append(source)
            elif len(source.suites) > 1:
                raise InputError(
                    f"--layouts {source.typed}: holds the bundled suite {source.bundled[0].name}, which any controller "
                    "can look up; give each suite a --layouts of its own, and the bundled one gets a secret seed"
                )
            elif source.takes_a_seed:
                sources.append(source._replace(secret_seed=seed))
            else:
                raise InputError(
                    f"--layouts {source.typed}: any controller can look these boards up, and no seed changes them; "
                    "give marks on another suite, or on a copy that `layouts import --name` writes under another name"
                )
        return self._replace(sources=sources)

    @property
    def suites(self) -> list[Suite]:
        return [suite for suites in self.suites_by_source() for suite in suites]

    def grown(self, given: Sequence[Source], games: int | None) -> "Selection":
        """Return the selection with more layouts. It never loses any.

        `games` applies to the `given` sources, or to all its own if none is given. Without `games`, a stored source
        grows only if its file has grown, and a new one gets the `--games` of the stored run.
        """
        sources, totals = list(self.sources), list(self.stages[-1])
        matched: set[int] = set()
        for source in given or self.sources:
            at = self._find(source, matched)
            if at is None:
                sources.append(source)
                totals.append(source.total(games or self.games))
                continue
            matched.add(at)
            was_whole = totals[at] == sources[at].total(None)
            if _names(source.first(totals[at])) == _names(sources[at].first(totals[at])):  # else the stored names stay
                sources[at] = source.seeded_like(sources[at])
            sources[at] = sources[at]._replace(files=source.files)
            if games or was_whole:
                totals[at] = max(totals[at], sources[at].total(games))
        if totals == self.stages[-1]:
            return self._replace(sources=sources)
        grown = self._replace(sources=sources, games=games or self.games, stages=[*self.stages, totals])
        for source, before, after in zip(sources, self.suites_by_source(), grown.suites_by_source(), strict=False):
            if any(old != new for (old, _), (new, _) in zip(_boards(before), _boards(after), strict=False)):
                raise InputError(
                    f"--games: with this --seed, more layouts would reseed {source.typed}; use a new --out"
                )
        refuse_hopeless(grown.suites)
        return grown

    def _find(self, source: Source, taken: set[int]) -> int | None:
        pairs = [(at, each, self.stages[-1][at]) for at, each in enumerate(self.sources) if at not in taken]
        for at, stored, total in pairs:
            if _boards(stored.first(total)) == _boards(source.first(total)):
                return at
        if any(os.path.normpath(stored.typed) == os.path.normpath(source.typed) for _, stored, _ in pairs):
            raise InputError(
                f"--layouts {source.typed}: its boards are not those that were played under this name; "
                "leave it out to play the stored ones, or rename it to add the new ones"
            )
        return None

    def to_json(self) -> str:
        fields = {
            "games": self.games,
            "seed": self.seed,
            "secret": self.seed_is_secret,
            "stages": self.stages,
            "first_click": self.first_click,
            "older": self.is_from_an_older_file,
            "sources": list(map(_source_fields, self.sources)),
        }
        return json.dumps(fields, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> "Selection":
        """For text that `to_json` wrote."""
        stored = json.loads(text)
        sources = list(map(_stored_source, stored["sources"]))
        return cls(
            sources,
            games=stored["games"],
            seed=stored["seed"],
            seed_is_secret=stored["secret"],
            stages=stored["stages"],
            first_click=stored.get("first_click"),
            is_from_an_older_file=stored.get("older", True),
        )


def read_sources(typed: Sequence[str], board_format: str | None = None) -> list[Source]:
    sources = []
    for each in dict.fromkeys(typed):
        suites = find_suites(each, board_format)
        files = tuple(os.path.realpath(file) for suite in suites for file in suite.files or [suite.path])
        source = Source(each, suites, files)
        if len(suites) == 1 and suites[0].name == bundled.DEFAULT_SUITE and source.bundled:
            source = source._replace(is_standard=True)
        sources.append(source)
    return sources


def select(sources: list[Source], games: int | None, seed: int | str | None) -> Selection:
    stages = [[source.total(games) for source in sources]]
    selection = Selection(sources, games=games, seed=chosen_seed(seed), seed_is_secret=seed == RANDOM, stages=stages)
    refuse_hopeless(selection.suites)
    return selection


def chosen_seed(seed: int | str | None) -> int | None:
    if seed == RANDOM:
        return _secret_seed()
    if seed is not None and not (isinstance(seed, int) and MIN_SEED <= seed <= MAX_SEED):
        raise InputError(f"--seed: it must be from {MIN_SEED:,} to {MAX_SEED:,}, or the word {RANDOM}")
    return seed


def shortfall(suites: Sequence[Suite], games: int | None) -> str:
    """A notice for `--games N` where fewer layouts exist."""
    total = sum(suite.total for suite in suites)
    if games is None or total >= games:
        return ""
    return f"Only {count(total, 'layout')} to play: a suite grows to --games only if it is one `generate`."


def _secret_seed() -> int:
    return int.from_bytes(os.urandom(8)) | 1 << 63


def _with_first_click(suite: Suite, rule: FirstClick) -> Suite:
    entries = []
    for entry in suite.entries:
        if isinstance(entry.source, Generator) and entry.source.start is None:
            generator = entry.source._replace(first_click=rule)
            if problem := crowding(generator):
                raise InputError(f"{suite.name}, with --first-click {rule}: {problem}, or give --first-click safe")
            entry = entry._replace(source=generator)
        entries.append(entry)
    return suite._replace(entries=tuple(entries))


def _standard_redrawn(suite: Suite, seed: int) -> Suite:
    """Return `standard` as the command in its first line writes it with this seed: the kinds of board take turns."""
    from minesweep_cli.solver.deduction import Reasoning  # Other runs never load the solver.

    kinds, entries = list(Reasoning), []
    for index, entry in enumerate(suite.entries):
        board = entry.source
        assert isinstance(board, Layout)
        generator = Generator(board.rows, board.cols, len(board.mines), seed, start=board.start)
        entries.append(entry._replace(source=generator.no_guess_layout(index, kinds[index % len(kinds)])))
    return suite._replace(entries=tuple(entries))


def _boards(suites: list[Suite]) -> list[tuple[Layout | Generator, int]]:
    return [(entry.source, entry.total) for suite in suites for entry in suite.entries]


@cache
def _bundled_boards(path: Path) -> list[tuple[Layout | Generator, int]]:
    return _boards([read_file(path).suite])


def _names(suites: list[Suite]) -> list[tuple[str, str | None]]:
    return [(suite.name, entry.name) for suite in suites for entry in suite.entries]


# The four functions below are part of the format of results files.


def _source_fields(source: Source) -> dict[str, Any]:
    suites = list(map(_suite_fields, source.suites))
    return {"typed": source.typed, "suites": suites, "standard": source.is_standard, "seed": source.secret_seed}


def _stored_source(stored: dict[str, Any]) -> Source:
    suites = list(map(_stored_suite, stored["suites"]))
    return Source(stored["typed"], suites, is_standard=stored.get("standard", False), secret_seed=stored.get("seed"))


def _suite_fields(suite: Suite) -> dict[str, Any]:
    entries = []
    for name, board, total, _ in suite.entries:
        fields = [name, board.rows, board.cols, board.start, board.first_click, board.mines]
        more = [board.opened] if isinstance(board, Layout) else [board.seed, board.no_guess, total]
        entries.append([*fields, *more])
    return {"name": suite.name, "path": str(suite.path), "entries": entries}


def _stored_suite(stored: dict[str, Any]) -> Suite:
    entries = []
    for name, rows, cols, start, first_click, mines, *more in stored["entries"]:
        if len(more) > 1:
            seed, no_guess, total = more
            boards = Generator(rows, cols, mines, seed, start=start, first_click=first_click, no_guess=no_guess)
            entries.append(Entry(name, boards, total, where=stored["path"]))
        else:
            layout = Layout(rows, cols, tuple(mines), start=start, first_click=first_click, opened=tuple(more[0]))
            entries.append(Entry(name, layout))
    return Suite(stored["name"], tuple(entries), Path(stored["path"]))
