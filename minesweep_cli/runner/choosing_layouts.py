"""Chooses a run's layouts, from its options and from the results files that it uses."""

from collections.abc import Sequence
from pathlib import Path

from minesweep_cli.errors import InputError
from minesweep_cli.layouts.plan import make_plan
from minesweep_cli.layouts.selection import RANDOM, Selection, Source, read_sources, select
from minesweep_cli.options import Options
from minesweep_cli.results.store import Store
from minesweep_cli.results.stored_selection import selection_from_json
from minesweep_cli.runner.prepared import ResultsFiles
from minesweep_cli.signatures import is_sqlite


def layouts_file(options: Options) -> Path | None:
    """Return the results file that --layouts names, if it names one."""
    files = [Path(typed) for typed in options.layouts if is_sqlite(Path(typed))]
    if files and len(options.layouts) > 1:
        raise InputError(f"--layouts {files[0]}: a results file stands for all the layouts of a run; give it alone")
    return files[0] if files else None


def choose_layouts(
    options: Options, files: ResultsFiles, default_suite: str, *, for_marks: bool, has_agent: bool
) -> Selection:
    """Return the run's layouts.

    The last two arguments affect only layouts that no results file holds yet. `for_marks` says that the run is for
    grading, which gives each bundled suite a secret seed. `has_agent` says that a bot for UC Irvine's course CS171
    plays, so generated layouts must begin with an opening: a first cell that shows 0.
    """
    earlier = files.continued or files.rival
    if files.continued and options.update:
        selection = _of_updated_file(options, files.continued, files.named, for_marks=for_marks, has_agent=has_agent)
    elif files.named:
        selection = _of_named_file(options, files.named)
        if for_marks and not earlier:
            _refuse_fixed_boards(selection, files.named)
        if files.continued:  # A resumed run keeps seeding its controllers in the way that it began with.
            began_with = _stored_selection(files.continued, selection.sources)
            selection = selection._replace(bot_seeds_follow_indexes=began_with.bot_seeds_follow_indexes)
    else:
        sources = read_sources(options.layouts or [default_suite], options.board_format)
        if earlier:
            selection = _seeded_as_stored(sources, options, earlier)
        else:
            selection = _of_a_new_run(sources, options, for_marks=for_marks, has_agent=has_agent)
    if options.first_click and not selection.first_clicks:
        raise InputError(
            "--first-click changes nothing here, as these layouts are written out or have a start; "
            "leave it out, or name a suite such as beginner"
        )
    return selection


def refuse_agent_without_an_opening(agent: str, selection: Selection, options: Options) -> None:
    """Raise InputError if a bot for the course CS171 would play stored, generated boards that lack an opening.

    An opening is a first cell that shows 0, and such a bot relies on it. The user can allow these boards by giving
    --first-click.
    """
    rules = sorted(selection.first_clicks - {"opening"})
    if rules and not options.first_click:
        raise InputError(
            f"{agent} is a CS171 agent, which relies on an opening, and the stored boards have none; play everyone "
            f"anew with --first-click opening, or add --first-click {rules[0]} to let it play them as they are"
        )


def _of_a_new_run(sources: list[Source], options: Options, *, for_marks: bool, has_agent: bool) -> Selection:
    selection = select(sources, options.games, options.seed)
    selection.refuse_an_idle_seed()
    if options.first_click or has_agent:
        selection = selection._replace(first_click=options.first_click or "opening")
    return _for_marks(selection, options, kept=0) if for_marks else selection


def _of_updated_file(
    options: Options, stored: Store, named: Store | None, *, for_marks: bool, has_agent: bool
) -> Selection:
    """Return the layouts of the results file that `--update` adds to, followed by any layouts that the command adds."""
    given = [] if named else read_sources(options.layouts, options.board_format)
    before = _layouts_of_both(named, stored) if named else _stored_selection(stored, given)
    before = _with_options_checked(before, options, stored)
    if has_agent and not before.first_click and before.first_clicks <= {"opening"}:
        before = before._replace(first_click="opening")
    selection = before.grown(given, options.games)
    return _for_marks(selection, options, kept=len(before.sources)) if for_marks else selection


def _of_named_file(options: Options, named: Store) -> Selection:
    """Return the layouts of the results file that --layouts names."""
    selection = _with_options_checked(_stored_selection(named), options, named)
    if options.games and options.games < max(selection.stages[-1]):
        raise InputError(f"--games: {named.path} is played whole, as its layouts keep their order; leave it out")
    return selection.grown([], options.games)


def _seeded_as_stored(sources: list[Source], options: Options, stored: Store) -> Selection:
    """Return the layouts that the command names, completed with details from the results file, such as secret seeds."""
    before = _stored_selection(stored, sources)
    known = [source.seeded_like(old) for source, old in zip(sources, before.sources, strict=False)]
    sources = known + sources[len(known) :]
    if before.seed_is_secret and options.seed in (None, RANDOM, before.seed):
        selection = select(sources, options.games, before.seed)._replace(seed_is_secret=True)
    else:
        selection = select(sources, options.games, options.seed)
    if selection.seed != before.seed:
        selection.refuse_an_idle_seed()
    return selection._replace(
        first_click=options.first_click or before.first_click, bot_seeds_follow_indexes=before.bot_seeds_follow_indexes
    )


def _stored_selection(store: Store, given: Sequence[Source] = ()) -> Selection:
    """Return the layouts of a results file.

    A file in an older format may not hold its suites. The command must then name the same suites again, and `given`
    holds them.
    """
    if text := store.selection():
        return selection_from_json(text)
    from minesweep_cli.results.migration import selection_given_again

    return selection_given_again(store, given)


def _layouts_of_both(named: Store, stored: Store) -> Selection:
    """Return the layouts of whichever of the two results files has more layouts.

    Raise InputError unless the longer list of layouts begins with the whole of the shorter list.
    """
    ours = _stored_selection(stored)
    shorter, longer = sorted((_stored_selection(named), ours), key=lambda each: sum(each.stages[-1]))
    if not make_plan(longer, 1).begins_with(make_plan(shorter, 1)):
        raise InputError(f"{stored.path}: holds other layouts than {named.path}; choose another --out")
    return longer._replace(bot_seeds_follow_indexes=ours.bot_seeds_follow_indexes)


def _for_marks(selection: Selection, options: Options, kept: int) -> Selection:
    """Return the selection for a run that grades students, in which each bundled suite gets a secret seed.

    The first `kept` sources are in the results file already, and do not change.
    """
    selection = selection.for_marks(kept)
    if options.shard and any(source.secret_seed for source in selection.sources):
        mend = "merge the shards, and update the merged file" if kept else "give each the same long, secret --seed"
        raise InputError(f"--shard: the shards must share the secret seed of the boards; {mend}")
    return selection


def _refuse_fixed_boards(selection: Selection, named: Store) -> None:
    if selection.seed is None and any(source.bundled and not source.secret_seed for source in selection.sources):
        raise InputError(
            f"--layouts {named.path}: holds a bundled suite's fixed boards, which any controller can look up; "
            "name the suite itself, and it gets a secret seed"
        )


def _with_options_checked(selection: Selection, options: Options, stored: Store) -> Selection:
    """Return the layouts that were read from a results file, with the command's --first-click applied to them.

    Raise InputError if the command's --first-click or --seed would change the stored boards.
    """
    asks_for_its_secret_seed = options.seed == RANDOM and selection.has_secret_seed
    if options.seed not in (None, selection.seed) and not asks_for_its_secret_seed:
        raise InputError(f"{stored.path}: --seed differs from that of its boards; leave it out")
    if not options.first_click:
        return selection
    rules = selection.first_clicks
    adds_no_suite = not options.layouts or layouts_file(options)
    if len(rules) > 1 and options.first_click in rules and adds_no_suite:
        # The stored boards have several first-click rules. Here the option only lets a CS171 agent join them, and
        # changes no board.
        return selection
    if rules - {options.first_click}:
        raise InputError(
            f"{stored.path}: --first-click differs, and would change the boards of its games; leave it out"
        )
    return selection._replace(first_click=options.first_click)
