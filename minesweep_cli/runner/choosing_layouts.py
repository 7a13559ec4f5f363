"""Chooses a run's layouts, from its options and from the results files that it uses."""

from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from minesweep_cli import bundled
from minesweep_cli.errors import InputError
from minesweep_cli.layouts.plan import make_plan
from minesweep_cli.layouts.selection import RANDOM, Selection, Source, read_sources, select
from minesweep_cli.results.store import Store
from minesweep_cli.runner.options import Options
from minesweep_cli.signatures import is_sqlite


def layouts_file(options: Options) -> Path | None:
    """Return the results file that --layouts names, if it names one."""
    files = [Path(typed) for typed in options.layouts if is_sqlite(Path(typed))]
    if files and len(options.layouts) > 1:
        raise InputError(f"--layouts {files[0]}: a results file stands for all the layouts of a run; give it alone")
    return files[0] if files else None


def choose_layouts(
    options: Options,
    *,
    stored: Store | None,
    named: Store | None,
    rival: Store | None,
    for_marks: bool,
    has_agent: bool,
) -> Selection:
    """Return the run's layouts.

    Up to three results files have a say. `stored` is the one that the run goes on with, `named` is the one that
    --layouts names, and `rival` holds the games with which the run is compared. `for_marks` gives a secret seed to each
    bundled suite that no file holds yet. `has_agent` says that a CS171 agent plays, so generated layouts that no file
    holds yet begin with an opening.
    """
    if stored and options.update:
        selection = _of_updated_file(options, stored, named, for_marks=for_marks, has_agent=has_agent)
    elif named:
        selection = _of_named_file(options, named)
        is_fixed = selection.seed is None and any(each.bundled and not each.secret_seed for each in selection.sources)
        if for_marks and is_fixed and not (stored or rival):
            raise InputError(
                f"--layouts {named.path}: holds a bundled suite's fixed boards, which any controller can look up; "
                "name the suite itself, and it gets a secret seed"
            )
    elif earlier := stored or rival:
        selection = _seeded_as_stored(_typed_sources(options), options, earlier)
    else:
        selection = select(_typed_sources(options), options.games, options.seed)
        selection.refuse_an_idle_seed()
        selection = selection._replace(first_click=options.first_click or ("opening" if has_agent else None))
        if for_marks:
            selection = _for_marks(selection, options, kept=0)
    if options.first_click and not selection.first_clicks:
        raise InputError(
            "--first-click changes nothing here, as these layouts are written out or have a start; "
            "leave it out, or name a suite such as beginner"
        )
    return selection


def refuse_agent_without_an_opening(agent: str, selection: Selection, options: Options) -> None:
    """Refuse to let a CS171 agent join stored generated boards that have no opening, unless the user asks for that."""
    rules = sorted(selection.first_clicks - {"opening"})
    if rules and not options.first_click:
        raise InputError(
            f"{agent} is a CS171 agent, which relies on an opening, and the stored boards have none; play everyone "
            f"anew with --first-click opening, or add --first-click {rules[0]} to let it play them as they are"
        )


def _typed_sources(options: Options) -> list[Source]:
    return read_sources(options.layouts or [options.default_suite], options.board_format)


def _of_updated_file(
    options: Options, stored: Store, named: Store | None, *, for_marks: bool, has_agent: bool
) -> Selection:
    if named:
        before = _layouts_of_both(named, stored)
        given: list[Source] = []
    else:
        before, given = _stored_layouts(options, stored)
    before = _with_options_checked(before, options, stored)
    if has_agent and not before.first_click and before.first_clicks <= {"opening"}:
        before = before._replace(first_click="opening")
    selection = before.grown(given, options.games)
    return _for_marks(selection, options, kept=len(before.sources)) if for_marks else selection


def _layouts_of_both(named: Store, stored: Store) -> Selection:
    """Return the layouts of whichever file has more, if those begin with all the layouts of the other file."""
    ours = _stored_selection(stored)
    shorter, longer = sorted((_stored_selection(named), ours), key=lambda each: sum(each.stages[-1]))
    if not make_plan(longer, 1).begins_with(make_plan(shorter, 1)):
        raise InputError(f"{stored.path}: holds other layouts than {named.path}; choose another --out")
    return longer._replace(is_from_an_older_file=ours.is_from_an_older_file)


def _for_marks(selection: Selection, options: Options, kept: int) -> Selection:
    selection = selection.for_marks(kept)
    if options.shard and any(source.secret_seed for source in selection.sources):
        mend = "merge the shards, and update the merged file" if kept else "give all one long, secret number as --seed"
        raise InputError(
            f"--shard: for marks a bundled suite gets a secret seed, and each shard would draw its own; {mend}"
        )
    return selection


def _seeded_as_stored(sources: list[Source], options: Options, stored: Store) -> Selection:
    """Return the command's layouts with what only the file knows, such as its secret seeds."""
    text = stored.selection()
    if not text:
        return _selected_as_in_version_1(sources, options.games, options.seed)._replace(first_click=options.first_click)
    before = Selection.from_json(text)
    known = [source.seeded_like(old) for source, old in zip(sources, before.sources, strict=False)]
    sources = known + sources[len(known) :]
    if before.seed_is_secret and options.seed in (None, RANDOM, before.seed):
        selection = select(sources, options.games, before.seed)._replace(seed_is_secret=True)
    else:
        selection = select(sources, options.games, options.seed)
    if selection.seed != before.seed:
        selection.refuse_an_idle_seed()
    return selection._replace(
        first_click=options.first_click or before.first_click, is_from_an_older_file=before.is_from_an_older_file
    )


def _stored_selection(store: Store) -> Selection:
    if text := store.selection():
        return Selection.from_json(text)
    raise InputError(f"{store.path}: is of version 1, which holds no suites; give the --layouts that it was played on")


def _of_named_file(options: Options, named: Store) -> Selection:
    selection = _with_options_checked(_stored_selection(named), options, named)
    if options.games and options.games < max(selection.stages[-1]):
        raise InputError(f"--games: {named.path} is played whole, as its layouts keep their positions; leave it out")
    return selection.grown([], options.games)


def _selected_as_in_version_1(sources: list[Source], games: int | None, seed: int | str | None) -> Selection:
    """Return the layouts as version 1 played them, when a seed did not redraw `standard`."""
    sources = [source._replace(is_standard=False) for source in sources]
    return select(sources, games, seed)._replace(is_from_an_older_file=True)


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
        before = _selected_as_in_version_1(played, games, seed)
        if make_plan(before, 1).digests() == (stored.setup.boards_digest, stored.setup.names_digest):
            return before, sources
    raise InputError(f"{stored.path}: the layouts differ from those of its games; {advice}")


def _with_options_checked(selection: Selection, options: Options, stored: Store) -> Selection:
    """Refuse a --seed or a --first-click that would change stored boards."""
    if options.seed not in (None, selection.seed, RANDOM if selection.has_secret_seed else None):
        raise InputError(f"{stored.path}: --seed differs from that of its boards; leave it out")
    if not options.first_click:
        return selection
    rules, adds_no_suite = selection.first_clicks, not options.layouts or layouts_file(options)
    if len(rules) > 1 and options.first_click in rules and adds_no_suite:
        return selection  # The option only lets an agent join boards of several rules, and changes none of them.
    if rules - {options.first_click}:
        raise InputError(
            f"{stored.path}: --first-click differs, and would change the boards of its games; leave it out"
        )
    return selection._replace(first_click=options.first_click)
