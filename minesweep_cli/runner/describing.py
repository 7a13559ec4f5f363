"""Describes a run as the setup that its reports read and its results file stores."""

from collections.abc import Sequence
from hashlib import pbkdf2_hmac

from minesweep_cli import __version__
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.copies import MAX_COPIES, find_copies, generated_copies
from minesweep_cli.layouts.plan import Plan, strata_of
from minesweep_cli.layouts.secrecy import secrecy_of
from minesweep_cli.layouts.selection import Selection
from minesweep_cli.layouts.suite import strictest
from minesweep_cli.referee.settings import Settings
from minesweep_cli.results.setup import LARGE_BOARD, Setup, stored_forms
from minesweep_cli.results.store import Store
from minesweep_cli.runner import updating
from minesweep_cli.runner.choosing_layouts import layouts_file
from minesweep_cli.runner.options import Options
from minesweep_cli.runner.secrets import LayoutFiles


def describe(
    controllers: Sequence[ControllerSpec], selection: Selection, plan: Plan, options: Options, settings: Settings
) -> Setup:
    if (copies := generated_copies(plan.entries)) > MAX_COPIES:
        raise InputError(
            f"--layouts: {copies:,} generated layouts are copies of others, and the limit is {MAX_COPIES:,}; "
            "give each `generate` its own seed"
        )
    decisive = settings._asdict() | {"repeat": plan.repeat, "only": options.only, "margin": options.margin}
    decisive |= {"allow_read": list(options.allow_read), "env": list(options.env)}  # a value may be a secret
    shard, shards = options.shard_numbers
    decisive |= {"shard": f"{shard}/{shards}" if shards > 1 else None, "no_withdrawal": options.no_withdrawal}
    decisive["adjust_luck"] = bool(options.margin and options.adjust_luck)  # else it changes no game
    del decisive["output_cap"]
    boards, names = plan.digests()
    suites: dict[str, int] = {}
    for placed in plan.entries:
        suites[placed.suite] = suites.get(placed.suite, 0) + placed.entry.total
    layout_arguments = _layout_arguments(selection, options)
    return Setup(
        controllers=[updating.stored_as(each, options.out) for each in controllers],
        suites=list(suites),
        layouts=plan.layouts,
        repeat=plan.repeat,
        games=plan.games,
        boards_digest=boards,
        names_digest=names,
        settings=decisive,
        arguments=(layout_arguments or []) + options.arguments(),
        can_be_rerun=layout_arguments is not None,
        version=__version__,
        hosts={},
        shards=shards,
        order=strata_of(selection),
        stages=selection.stages,
        copies=find_copies(plan.entries),
        secrecy=secrecy_of(selection),
        suite_layouts=suites,
        uniform=plan.is_uniform,
        has_large_boards=any(each.entry.source.rows * each.entry.source.cols >= LARGE_BOARD for each in plan.entries),
        env_digests={name: _digest_of_value(name, value, plan, settings) for name, value in settings.env},
    )


def with_secrets(setup: Setup, layout_files: LayoutFiles, stores: Sequence[Store], options: Options) -> Setup:
    """Return the setup with its layout files on record.

    The setup also becomes as secret as any results file that the run reads, and is for marks if one of those is.
    """
    paths = []
    if options.out:
        for path in layout_files.paths:
            paths += stored_forms(path, options.out)
    setups = [setup, *(store.setup for store in stores)]
    return setup._replace(
        layout_files=paths,
        layout_prints=sorted(layout_files.prints),
        secrecy=strictest(each.secrecy for each in setups),
        for_marks=any(each.for_marks for each in setups),
    )


def _layout_arguments(selection: Selection, options: Options) -> list[str] | None:
    """Return the options that give these boards again, or None if no options do."""
    only_the_file_knows = selection.has_secret_seed or len(selection.stages) > 1 or selection.is_from_an_older_file
    if options.out and (only_the_file_knows or (options.update and layouts_file(options))):
        return ["--layouts", str(options.out)]
    if layouts_file(options):  # That file knows its own seed and first click.
        return ["--layouts", options.layouts[0], *(["--games", str(options.games)] if options.games else [])]
    typed = [source.typed for source in selection.sources]
    if typed == [Options.default_suite] and not options.layouts:
        typed = []
    if selection.seed is None and selection.has_secret_seed:
        seeds = {source.secret_seed for source in selection.sources if source.takes_a_seed}
        if len(seeds) > 1:  # --seed would replace the seeds in the user's own suites too.
            return None
        [seed] = seeds
    else:
        seed = selection.seed
    values = [*(("--layouts", each) for each in typed), ("--games", selection.games), ("--seed", seed)]
    values.append(("--first-click", selection.first_click if selection.first_clicks else None))
    values.append(("--board-format", options.board_format))
    return [str(word) for pair in values if pair[1] is not None for word in pair]


def _digest_of_value(name: str, value: str, plan: Plan, settings: Settings) -> str:
    """The salt is what all shards and updates of a run share. The hash is slow, as a value may be a password."""
    first = plan.entries[0].entry.source
    boards = sorted(first.mines) if isinstance(first, Layout) else [first.mines, first.seed]
    salt = ascii([name, settings.bot_seed, first.rows, first.cols, first.start, boards]).encode()
    return pbkdf2_hmac("sha256", value.encode(errors="surrogateescape"), salt, 100_000).hex()
