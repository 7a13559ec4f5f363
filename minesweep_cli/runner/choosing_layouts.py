"""Chooses a run's layouts, from its options and from the results files that it uses."""

from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from minesweep_cli import bundled
from minesweep_cli.errors import InputError
from minesweep_cli.layouts.selection import RANDOM, Selection, Source, read_sources, select
from minesweep_cli.results.store import Store
from minesweep_cli.runner.options import Options
from minesweep_cli.runner.plan import make_plan
from minesweep_cli.signatures import is_sqlite


def layouts_file(options: Options) -> Path | None:
    """Return the results file that --layouts names, if it names one."""
    if len(options.layouts) == 1 and is_sqlite(Path(options.layouts[0])):
        return Path(options.layouts[0])
    return None


def choose_layouts(
    options: Options, *, stored: Store | None, named: Store | None, rival: Store | None, for_marks: bool
) -> Selection:
    """Return the run's layouts. `for_marks` gives a secret seed to each bundled suite that no file holds yet.

    Up to three results files have a say. `stored` is the one that the run goes on with, `named` is the one that
    --layouts names, and `rival` holds the games with which the run is compared.
    """
    if stored and options.update:
        before, given = _stored_layouts(options, stored)
        selection = _with_seed_checked(before, options, stored).grown(given, options.games)
        return _for_marks(selection, options, kept=len(before.sources)) if for_marks else selection
    if named:
        selection = _of_named_file(options, named)
        is_fixed = selection.seed is None and any(each.bundled and not each.secret_seed for each in selection.sources)
        if for_marks and is_fixed and not (stored or rival):
            raise InputError(
                f"--layouts {named.path}: holds a bundled suite's fixed boards, which any controller can look up; "
                "name the suite itself, and it gets a secret seed"
            )
        return selection
    sources = read_sources(options.layouts or [bundled.DEFAULT_SUITE], options.board_format)
    if earlier := stored or rival:
        return _seeded_as_stored(sources, options, earlier)
    selection = select(sources, options.games, options.seed)
    return _for_marks(selection, options, kept=0) if for_marks else selection


def _for_marks(selection: Selection, options: Options, kept: int) -> Selection:
    selection = selection.for_marks(kept)
    if options.shard and any(source.secret_seed for source in selection.sources):
        mend = "merge the shards, and update the merged file" if kept else "give all one long, secret number as --seed"
        raise InputError(
            f"--shard: for marks a bundled suite gets a secret seed, and each shard would draw its own; {mend}"
        )
    return selection


def _seeded_as_stored(sources: list[Source], options: Options, stored: Store) -> Selection:
    """Return the command's layouts with the file's secret seeds, which the command cannot know."""
    text = stored.selection()
    if not text:
        return select(_as_in_version_1(sources), options.games, options.seed)
    before = Selection.from_json(text)
    known = [source.seeded_like(old) for source, old in zip(sources, before.sources, strict=False)]
    sources = known + sources[len(known) :]
    if before.seed_is_secret and options.seed in (None, RANDOM, before.seed):
        return select(sources, options.games, before.seed)._replace(seed_is_secret=True)
    return select(sources, options.games, options.seed)


def _of_named_file(options: Options, named: Store) -> Selection:
    text = named.selection()
    if not text:
        raise InputError(
            f"{named.path}: is of version 1, which holds no suites; give the --layouts that it was played on"
        )
    selection = _with_seed_checked(Selection.from_json(text), options, named)
    if options.games and options.games < max(selection.stages[-1]):
        raise InputError(f"--games: {named.path} is played whole, as its layouts keep their positions; leave it out")
    return selection.grown([], options.games)


def _as_in_version_1(sources: list[Source]) -> list[Source]:
    """Return the sources as version 1 played them, when a seed did not redraw `standard`."""
    return [source._replace(is_standard=False) for source in sources]


def _stored_layouts(options: Options, stored: Store) -> tuple[Selection, list[Source]]:
    """Return the layouts of the file that is updated, and the sources that the command gives."""
    if text := stored.selection():
        return Selection.from_json(text), read_sources(options.layouts, options.board_format)
    # Version 1 kept only the command line. With the suites given again, that tells which layouts it has.
    words = stored.setup.arguments
    values = {
        name: [value for word, value in pairwise(words) if word == name] for name in ("--layouts", "--games", "--seed")
    }
    then = list(dict.fromkeys(values["--layouts"])) or [bundled.DEFAULT_SUITE]
    advice = f"give the suites that it was played on ({', '.join(then)}) as --layouts, before any new one"
    if not options.layouts:
        raise InputError(f"{stored.path}: is of version 1, which holds no suites; {advice}")
    sources = read_sources(options.layouts, options.board_format)
    by_name = [source for typed in then for source in sources if source.typed == typed]
    with suppress(ValueError):
        games, seed = (int(found[0]) if found else None for found in (values["--games"], values["--seed"]))
        played = by_name if len(by_name) == len(then) else sources[: len(then)]
        before = select(_as_in_version_1(played), games, seed)
        if make_plan(before, 1).digests() == (stored.setup.boards_digest, stored.setup.names_digest):
            return before, sources
    raise InputError(f"{stored.path}: the layouts differ from those of its games; {advice}")


def _with_seed_checked(selection: Selection, options: Options, stored: Store) -> Selection:
    if options.seed not in (None, selection.seed, RANDOM if selection.has_secret_seed else None):
        raise InputError(f"{stored.path}: --seed differs, and would change the boards of its games; leave it out")
    return selection
