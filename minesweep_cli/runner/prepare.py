"""Decides what a run will play, and raises every error that can be found before any game.

This is the first step of a run.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from minesweep_cli.controllers.identity import EditWatch, identify
from minesweep_cli.controllers.spec import ControllerSpec, Identity
from minesweep_cli.errors import InputError
from minesweep_cli.layouts.plan import Plan, make_plan
from minesweep_cli.layouts.sampling import a_few_of_each_size
from minesweep_cli.layouts.selection import Selection
from minesweep_cli.layouts.suite import MAX_GAMES
from minesweep_cli.options import Options
from minesweep_cli.results.lock import LockedFile, locked
from minesweep_cli.results.setup import MAX_CONTROLLERS, Setup
from minesweep_cli.results.store import Store
from minesweep_cli.runner import rights, secrets, updating, warnings
from minesweep_cli.runner.choosing_layouts import choose_layouts, layouts_file, refuse_agent_without_an_opening
from minesweep_cli.runner.describing import describe, with_secrets
from minesweep_cli.runner.prepared import Entrant, PreparedRun, Purpose, ResultsFiles
from minesweep_cli.runner.recognising import refuse_one_person_twice
from minesweep_cli.temporary import remove_abandoned
from minesweep_cli.text import command_line
from minesweep_cli.verdicts.grades import obstacle_in_the_run, unplayed_suite


def prepare(
    controllers: Sequence[ControllerSpec], options: Options, purpose: Purpose, resources: ExitStack
) -> PreparedRun:
    """Return the run that these options ask for. The lock on its results file is held until `resources` closes."""
    remove_abandoned()
    file = resources.enter_context(locked(Path(options.out))) if options.out else None
    with _opened_results_files(file, options, purpose) as files:
        return _prepare_from_files(controllers, options, purpose, file, files)


def _prepare_from_files(
    controllers: Sequence[ControllerSpec],
    options: Options,
    purpose: Purpose,
    file: LockedFile | None,
    files: ResultsFiles,
) -> PreparedRun:
    _refuse_too_many(len(controllers), files.continued)
    options, raised_limits = updating.split_off_raised_limits(options, files.continued)
    settings = rights.referee_settings(options)

    # Choose the games. --only and `check` must be repeatable, so they get no secret seed for being collected.
    must_repeat = options.only or purpose.is_check
    for_marks = purpose.gives_marks or (not must_repeat and any(map(rights.is_collected, controllers)))
    has_agent = any(each.interface.needs_an_opening for each in controllers)
    selection = choose_layouts(options, files, purpose.default_suite, for_marks=for_marks, has_agent=has_agent)
    if purpose.is_check:
        selection = a_few_of_each_size(selection)
    plan = _plan(selection, options, len(controllers))

    # List each controller's files. Start watching them for edits before hashing them, so that no edit goes unnoticed.
    layout_files = secrets.find_layout_files(selection, files.all, options)
    controllers = secrets.with_their_files(controllers, layout_files, files.all, options, settings)
    is_confined = settings.isolation == "sandbox"
    watches = [EditWatch(each, it_may_write=not is_confined and not each.build) for each in controllers]
    if file or files.rival:
        controllers = [each._replace(identity=identify(each)) for each in controllers]

    # Describe the run, and fit it to the games that are stored already.
    setup = describe(controllers, selection, plan, options, settings, for_marks=for_marks)
    setup = with_secrets(setup, layout_files, files.all, options)
    if purpose.is_tournament:
        refuse_one_person_twice(setup.controllers)
    if options.resume and files.continued:
        updating.refuse_any_difference(files.continued, setup)
    lacking = []
    for store in filter(None, (files.continued, files.rival)):
        lacking.append(rights.Lacking.of(store, setup))
        setup = lacking[-1].added_to(setup)
    _refuse_what_cannot_be_judged(setup, controllers, options, purpose)
    update = updating.fit(files.continued, setup, controllers, plan, options, raised_limits)
    _refuse_too_many(len(update.setup.current), files.continued)
    _refuse_new_agents(controllers, update, selection, options, files.continued)
    entrants = _entrants(controllers, watches, update, plan)

    is_contest = purpose.is_tournament and _has_several_people(controllers, files.continued)
    notices = warnings.about_the_layouts(controllers, selection, options)
    if is_contest or for_marks:
        notices += warnings.about_predictable_boards(selection)
    setup = update.setup
    if unplayed := unplayed_suite(setup, options.rubric):
        notices.append(f"These games can give no marks, as {unplayed}.")
    if any(entrant.must_load for entrant in entrants):  # Rights matter only if some controller's code is to run.
        for each in lacking:
            each.refuse()
        if not options.isolation and settings.isolation != "sandbox":
            notices.append(
                rights.without_the_sandbox(controllers, is_contest=is_contest, gives_marks=purpose.gives_marks)
            )
        setup = setup.with_isolation(settings.isolation)

    return PreparedRun(
        options=options,
        purpose=purpose,
        settings=settings,
        selection=selection,
        plan=plan,
        setup=setup,
        entrants=entrants,
        file=file,
        continues_the_file=bool(files.continued),
        dropped=update.dropped,
        notices=(*notices, *update.notices),
    )


@contextmanager
def _opened_results_files(file: LockedFile | None, options: Options, purpose: Purpose) -> Iterator[ResultsFiles]:
    with ExitStack() as stack:
        continued = named = None
        if file and file.existed and not options.overwrite:
            if not options.resume and not options.update:
                raise InputError(
                    f"{file.path}: exists already; add --update, --resume or --overwrite, or choose another --out"
                )
            continued = stack.enter_context(closing(Store.open(file.path)))
        if path := layouts_file(options):
            named = stack.enter_context(closing(Store.open(path)))
        yield ResultsFiles(continued, named, purpose.rival.store if purpose.rival else None)


def _refuse_too_many(controllers: int, continued: Store | None) -> None:
    """Refuse more controllers than the limit. A file in which an earlier release put more may go on with as many."""
    stored = len(continued.setup.current) if continued else 0
    if controllers <= max(MAX_CONTROLLERS, stored):
        return
    if continued:
        raise InputError(
            f"{continued.path}: would hold {controllers:,} controllers or more, and the limit is {MAX_CONTROLLERS:,}; "
            f"play the new ones into another file, with {command_line(['--layouts', str(continued.path)])}"
        )
    raise InputError(
        f"this run has {controllers:,} controllers and the limit is {MAX_CONTROLLERS:,}; "
        "play them in groups, each into its own --out, and the later groups with --layouts FIRST.db"
    )


def _plan(selection: Selection, options: Options, controllers: int) -> Plan:
    whole = make_plan(selection, options.repeat)
    plan = whole.only(options.only) if options.only else whole.shard(*options.shard_numbers)
    games = plan.games * controllers
    if games > MAX_GAMES:
        raise InputError(f"this run has {games:,} games and the limit is {MAX_GAMES:,}; lower --games")
    return plan


def _refuse_what_cannot_be_judged(
    setup: Setup, controllers: Sequence[ControllerSpec], options: Options, purpose: Purpose
) -> None:
    """Raise now the errors that the report would otherwise raise after all the games had been played."""
    if options.adjust_luck:
        from minesweep_cli.verdicts.luck import refuse_unless_uniform  # Other runs never load the solver.

        refuse_unless_uniform(setup, path=None)
    if purpose.gives_marks and options.rubric and (obstacle := obstacle_in_the_run(setup, options.rubric)):
        raise InputError(obstacle)
    rival = purpose.rival
    if not rival:
        return
    path = rival.store.path
    updating.refuse_other_settings(rival.store, setup, options)
    if rival.store.setup.boards_digest != setup.boards_digest:
        raise InputError(
            f"{path}: holds different layouts; give the --layouts, --games, --seed and --first-click that it had"
        )
    # The file does not say which interface the rival had, so it is taken to be that of the controller which plays.
    if updating.had_the_floods_help(rival.controller, controllers[0]):
        raise InputError(
            f"{path}: is of version 1, in which our flood could win games for a course's bot; "
            f"play {rival.name} anew with --update, and compare with that"
        )


def _refuse_new_agents(
    controllers: Sequence[ControllerSpec],
    update: updating.Update,
    selection: Selection,
    options: Options,
    continued: Store | None,
) -> None:
    """Raise InputError if a new agent for the course CS171 would join boards whose first cell need not show 0.

    An agent that the results file already holds may go on.
    """
    if options.only:
        return
    stored_names = {each.name for each in continued.setup.controllers} if continued else set()
    for number, controller in zip(update.numbers, controllers, strict=True):
        if controller.interface.needs_an_opening and update.setup.controllers[number].name not in stored_names:
            refuse_agent_without_an_opening(controller.name, selection, options)


def _entrants(
    controllers: Sequence[ControllerSpec], watches: Sequence[EditWatch], update: updating.Update, plan: Plan
) -> list[Entrant]:
    kept = update.kept_games
    # A shard may have no layouts at all. Its controllers are loaded anyway, so that it knows which ones are broken.
    to_play = [number for number in update.numbers if kept[number] < plan.games or not kept[number]]
    entrants = []
    for number, controller, watch in zip(update.numbers, controllers, watches, strict=True):
        # Earlier releases did not test whether a controller keeps state between games. So if new games are added to a
        # file, each controller that has such older games is loaded and tested too.
        needs_a_rehearsal = bool(to_play) and update.setup.controllers[number].has_older_games
        # The controller travels with every batch, and a job has no use for its identity.
        playing = controller._replace(name=update.setup.controllers[number].name, identity=Identity())
        entrants.append(Entrant(number, playing, watch, kept[number], must_load=number in to_play or needs_a_rehearsal))
    return entrants


def _has_several_people(controllers: Sequence[ControllerSpec], continued: Store | None) -> bool:
    locations = [each.location for each in controllers]
    if continued:
        locations += secrets.stored_homes([continued])
    return rights.people_among(locations) > 1
