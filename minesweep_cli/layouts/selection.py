"""Selects the layouts of a run: what `--layouts`, `--games`, `--seed` and `--first-click` choose together."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from minesweep_cli import bundled
from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import FirstClick, Layout
from minesweep_cli.layouts.finding import find_suites
from minesweep_cli.layouts.generate import Generator
from minesweep_cli.layouts.parsed_suites import read_bundled
from minesweep_cli.layouts.suite import MAX_SEED, MIN_SEED, Suite, crowding, refuse_hopeless
from minesweep_cli.text import count

RANDOM = "random"


class Source(NamedTuple):
    """Holds the suites that one `--layouts` option names, before `--games` and `--seed` are applied to them."""

    typed: str  # This is the value of the option.
    suites: list[Suite]
    # These are the real paths of the files that were read. A source that comes from a results file has none.
    files: tuple[str, ...] = ()
    is_standard: bool = False  # The source is the bundled suite `standard`, whose written boards a seed draws anew.
    # A bundled suite gets a secret seed if it is played to grade students, and --seed is not given.
    secret_seed: int | None = None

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
        """Tell whether a seed would change any of the source's boards."""
        return self.is_standard or any(isinstance(board, Generator) for board, _ in _boards(self.suites))

    def seeded_like(self, stored: "Source") -> "Source":
        """Return this source with the seed settings of `stored`, which is its record in a results file.

        The result has the stored `secret_seed`. Its `is_standard` is true only if that is true of both sources.
        """
        return self._replace(is_standard=self.is_standard and stored.is_standard, secret_seed=stored.secret_seed)

    def first(self, games: int | None) -> list[Suite]:
        """Return the suites, cut down to the first `games` layouts of the source. If `games` is None, nothing is cut.

        If the source is a single `generate` entry, it gives exactly `games` layouts, even if its file asks for fewer.
        """
        if games is None:
            return self.suites
        [first, *others] = self.suites
        if not others and len(first.entries) == 1 and isinstance(first.entries[0].source, Generator):
            return [first._replace(entries=(first.entries[0]._replace(total=games),))]
        cut = []
        wanted = games
        for suite in self.suites:
            entries = []
            for entry in suite.entries:
                if wanted:
                    entries.append(entry._replace(total=min(entry.total, wanted)))
                    wanted -= entries[-1].total
            if entries:
                cut.append(suite._replace(entries=tuple(entries)))
        return cut

    def total(self, games: int | None) -> int:
        """Return how many layouts the source gives under `--games`."""
        return sum(suite.total for suite in self.first(games))


class Selection(NamedTuple):
    """Holds all the layouts of a run, and records how many of them each `--update` added."""

    sources: list[Source]
    games: int | None  # This is the value that `--games` last had.
    seed: int | None
    seed_is_secret: bool  # The seed was drawn for `--seed random`.
    # Each stage lists how many layouts of each source the run had: as it began, and after each update that added some.
    stages: list[list[int]]
    first_click: FirstClick | None = None  # This replaces the rule of every generator that has no start.
    # A controller's seed in each game is made from the layout's index in the run, as in format versions 1 and 2.
    bot_seeds_follow_indexes: bool = False

    @property
    def has_secret_seed(self) -> bool:
        return self.seed_is_secret or any(source.secret_seed for source in self.sources)

    def seed_of(self, source: Source) -> int | None:
        """Return the seed that replaces a source's own seeds, or None if it keeps them."""
        return source.secret_seed if self.seed is None else self.seed

    def reseeds(self, source: Source) -> bool:
        """Tell whether the run's seed gives this source different boards from those that its file describes."""
        return self.seed_of(source) is not None and source.takes_a_seed

    def suites_by_source(self, stage: int = -1) -> list[list[Suite]]:
        """Return a list of suites for each `--layouts` option, with the run's seed and first-click rule applied.

        The suites hold only the layouts that the run had at `stage`. Stage 0 is the run as it began, and each update
        that added layouts is a further stage.
        """
        generators_by_size = Counter[tuple[int, int, int]]()
        by_source = []
        for source, total in self._totals(stage):
            suites, seed = source.first(total), self.seed_of(source)
            if seed is not None and source.is_standard:
                suites = [_standard_redrawn(suite, seed) for suite in suites]
            elif seed is not None:
                suites = [_reseeded(suite, seed, generators_by_size) for suite in suites]
            if self.first_click:
                suites = [_with_first_click(suite, self.first_click) for suite in suites]
            by_source.append(suites)
        return by_source

    @property
    def first_clicks(self) -> set[FirstClick]:
        """Return the first-click rules that apply to the run's generated layouts without a fixed starting cell."""
        rules = set()
        for source, total in self._totals():
            for board, _ in _boards(source.first(total)):
                if isinstance(board, Generator) and board.start is None:
                    rules.add(self.first_click or board.first_click)
        return rules

    def refuse_an_idle_seed(self) -> None:
        """Refuse a --seed that changes none of the layouts that are played."""
        played = (source._replace(suites=source.first(total)) for source, total in self._totals())
        if self.seed is not None and not any(source.takes_a_seed for source in played):
            raise InputError(
                "--seed changes nothing here, as these layouts are written out; leave it out, or name a generated "
                "suite such as beginner. To vary a controller's own randomness, use --bot-seed"
            )

    def _totals(self, stage: int = -1) -> Iterator[tuple[Source, int]]:
        """Yield each source that the run had at `stage`, and how many layouts the run had taken from it by then.

        Stage 0 is the run as it began, and each update that added layouts is a further stage.
        """
        return zip(self.sources, self.stages[stage], strict=False)

    def for_marks(self, kept: int) -> "Selection":
        """Return the selection for a run that grades students, in which each bundled suite gets a secret seed.

        The first `kept` sources do not change. If the run has a `--seed`, nothing changes.
        """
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
        """Return the selection with the layouts that an update adds. No layout is ever removed.

        A source is the suites of one `--layouts` option. `games` is the update's `--games`. It applies to the `given`
        sources, or to all the selection's sources if `given` is empty. If `games` is None, a stored source grows only
        if its file has grown, and a new source gets the `--games` of the stored run.
        """
        sources, totals = list(self.sources), list(self.stages[-1])
        matched: set[int] = set()
        for source in given or self.sources:
            place = self._place_of(source, matched)
            if place is None:
                sources.append(source)
                totals.append(source.total(games or self.games))
                continue
            matched.add(place)
            stored, played = sources[place], totals[place]
            if _names(source.first(played)) == _names(stored.first(played)):
                sources[place] = source.seeded_like(stored)
            else:  # The file has renamed layouts that were played, and the stored names must stay.
                sources[place] = stored._replace(files=source.files)
            if games or played == stored.total(None):
                totals[place] = max(played, sources[place].total(games))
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

    def _place_of(self, source: Source, taken: set[int]) -> int | None:
        """Return the index in `self.sources` of the source that begins with the same boards as `source`.

        The indexes in `taken` are skipped. Return None if `source` is new. Raise InputError if it has the name of a
        stored source, but different boards.
        """
        free = [place for place in range(len(self.sources)) if place not in taken]
        for place in free:
            played = self.stages[-1][place]
            if _boards(self.sources[place].first(played)) == _boards(source.first(played)):
                return place
        if any(os.path.normpath(self.sources[place].typed) == os.path.normpath(source.typed) for place in free):
            raise InputError(
                f"--layouts {source.typed}: its boards are not those that were played under this name; "
                "leave it out to play the stored ones, or rename it to add the new ones"
            )
        return None


def read_sources(typed: Sequence[str], board_format: str | None = None) -> list[Source]:
    """Read what each value of `--layouts` names. A value that is typed twice counts once."""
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
    """Return the layouts of a new run, given its values of `--layouts`, `--games` and `--seed`."""
    stages = [[source.total(games) for source in sources]]
    selection = Selection(sources, games=games, seed=chosen_seed(seed), seed_is_secret=seed == RANDOM, stages=stages)
    refuse_hopeless(selection.suites)
    return selection


def chosen_seed(seed: int | str | None) -> int | None:
    """Return the seed that `--seed` asks for: its number, or a new secret seed if it is the word `random`.

    Return None if the option was not given, and raise InputError if its number is out of range.
    """
    if seed == RANDOM:
        return _secret_seed()
    if seed is not None and not (isinstance(seed, int) and MIN_SEED <= seed <= MAX_SEED):
        raise InputError(f"--seed: it must be from {MIN_SEED:,} to {MAX_SEED:,}, or the word {RANDOM}")
    return seed


def shortfall(suites: Sequence[Suite], games: int | None) -> str:
    """Return a notice if the suites hold fewer layouts than `--games` asks for, and otherwise an empty string."""
    total = sum(suite.total for suite in suites)
    if games is None or total >= games:
        return ""
    return f"Only {count(total, 'layout')} to play. For more, use a generated suite, such as --layouts beginner."


def _secret_seed() -> int:
    """Return a random seed of 64 bits. Its top bit is set, so it is never small enough to be guessed."""
    return int.from_bytes(os.urandom(8)) | 1 << 63


def _reseeded(suite: Suite, seed: int, generators_by_size: Counter[tuple[int, int, int]]) -> Suite:
    """Return the suite with this seed in its generators, and add each generator to the counts in `generators_by_size`.

    Under one seed, two generators of the same size would draw the same boards. So a generator's seed is raised by 2**64
    for each earlier generator of its size.
    """
    entries = []
    for entry in suite.entries:
        if isinstance(entry.source, Generator):
            size = entry.source.rows, entry.source.cols, entry.source.mines
            entry = entry._replace(source=entry.source._replace(seed=seed + generators_by_size[size] * 2**64))
            generators_by_size[size] += 1
        entries.append(entry)
    return suite._replace(entries=tuple(entries))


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
    """Return the bundled suite `standard` with new no-guess boards, drawn from this seed.

    The hardest kind of reasoning that a board needs cycles through all the kinds, from one board to the next.
    """
    from minesweep_cli.solver.deduction import Reasoning  # Other runs never load the solver.

    kinds, entries = list(Reasoning), []
    for index, entry in enumerate(suite.entries):
        board = entry.source
        assert isinstance(board, Layout)
        generator = Generator(board.rows, board.cols, len(board.mines), seed, start=board.start)
        entries.append(entry._replace(source=generator.no_guess_layout(index, kinds[index % len(kinds)])))
    return suite._replace(entries=tuple(entries))


def _boards(suites: list[Suite]) -> list[tuple[Layout | Generator, int]]:
    """Return a pair for each entry of these suites: its layout or generator, and its number of layouts.

    These pairs determine the suites' boards.
    """
    return [(entry.source, entry.total) for suite in suites for entry in suite.entries]


@cache
def _bundled_boards(path: Path) -> list[tuple[Layout | Generator, int]]:
    return _boards([read_bundled(path)])


def _names(suites: list[Suite]) -> list[tuple[str, str | None]]:
    return [(suite.name, entry.name) for suite in suites for entry in suite.entries]
