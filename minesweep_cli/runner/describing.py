"""Describes a run as the `Setup` that its reports read and its results file stores."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from hashlib import pbkdf2_hmac
from typing import Any, Literal

from minesweep_cli import __version__, bundled
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.copies import MAX_COPIES, find_copies, generated_copies
from minesweep_cli.layouts.plan import Plan, strata_of
from minesweep_cli.layouts.secrecy import secrecy_of
from minesweep_cli.layouts.selection import Selection
from minesweep_cli.layouts.suite import strictest
from minesweep_cli.options import STORED, TABLE, Effect, Options
from minesweep_cli.referee.settings import Settings
from minesweep_cli.results.setup import Setup, stored_forms
from minesweep_cli.results.store import Store
from minesweep_cli.results.stored_controller import StoredController
from minesweep_cli.runner.choosing_layouts import layouts_file
from minesweep_cli.runner.rights import collected_folder
from minesweep_cli.runner.secrets import LayoutFiles
from minesweep_cli.submissions.record import person_in


def describe(
    controllers: Sequence[ControllerSpec],
    selection: Selection,
    plan: Plan,
    options: Options,
    settings: Settings,
    *,
    for_marks: bool,
) -> Setup:
    """Return the setup of a new run that has these controllers, layouts and options."""
    copies = generated_copies(plan.entries)
    if copies > MAX_COPIES:
        raise InputError(
            f"--layouts: {copies:,} generated layouts are copies of others, and the limit is {MAX_COPIES:,}; "
            "give each `generate` its own seed"
        )
    boards_digest, names_digest = plan.digests()
    suite_layouts = Counter[str]()
    for placed in plan.entries:
        suite_layouts[placed.suite] += placed.entry.total
    rerun_boards, layout_options = _how_to_get_the_boards_again(selection, options)
    rerun_options = layout_options | options.values(Effect.GAMES, Effect.LIMIT, Effect.RIGHT)
    return Setup(
        version=__version__,
        controllers=tuple(_stored_controller(each, options.out) for each in controllers),
        settings=_stored_settings(options, settings),
        env_digests={name: _digest_of_value(name, value, plan, settings) for name, value in settings.env},
        suites=list(suite_layouts),
        layout_count=plan.layout_count,
        suite_layouts=dict(suite_layouts),
        repeat=plan.repeat,
        games=plan.games,
        shards=options.shard_numbers[1],
        boards_digest=boards_digest,
        names_digest=names_digest,
        uniform=plan.is_uniform,
        copy_groups=find_copies(plan.entries).groups,
        order=strata_of(selection),
        stages=selection.stages,
        secrecy=secrecy_of(selection),
        for_marks=for_marks,
        rerun_options={name: value for name, value in rerun_options.items() if value != TABLE[name].default},
        rerun_boards=rerun_boards,
    )


def with_secrets(setup: Setup, layout_files: LayoutFiles, stores: Sequence[Store], options: Options) -> Setup:
    """Return the setup with the paths and the fingerprints of the run's layout files filled in.

    The setup also takes the strictest secrecy of any results file that the run reads. If one of those files was used
    for grading (`for_marks`), the setup is marked as used for grading too.
    """
    paths = []
    if options.out:
        for path in layout_files.paths:
            paths += stored_forms(path, options.out)
    setups = [setup, *(store.setup for store in stores)]
    return replace(
        setup,
        layout_files=paths,
        layout_prints=sorted(layout_files.prints),
        secrecy=strictest(each.secrecy for each in setups),
        for_marks=any(each.for_marks for each in setups),
    )


def _stored_controller(controller: ControllerSpec, out: str | None) -> StoredController:
    identity = controller.identity
    folder = collected_folder(controller)
    return StoredController(
        name=controller.name,
        source=controller.source,
        variant=controller.variant,
        locations=tuple(stored_forms(controller.location, out)) if controller.location and out else (),
        person=person_in(folder) if folder else None,
        main_file=controller.path.name,
        digest=identity.digest,
        version_1_digest=identity.version_1_digest,
        hashes=dict(identity.hashes),
        packages=dict(identity.packages),
        solver_version=identity.solver_version,
    )


def _stored_settings(options: Options, settings: Settings) -> dict[str, Any]:
    """Return the options that a results file stores, with their values in a normalised form.

    For `--env`, only the names of the variables are stored, and not their values.
    """
    shard, shards = options.shard_numbers
    return options.values(*STORED) | {
        "isolation": settings.isolation,
        "shard": f"{shard}/{shards}" if shards > 1 else None,
        "adjust_luck": options.adjust_luck and options.sequential,  # Only in a sequential test can it change the games.
    }


def _how_to_get_the_boards_again(
    selection: Selection, options: Options
) -> tuple[Literal["options", "file", "nowhere"], dict[str, Any]]:
    """Return where a rerun gets this run's boards: from "options", from the results "file", or "nowhere".

    The second value holds the options that choose the boards. It is empty unless the first value is "options".
    """
    only_the_file_knows = selection.has_secret_seed or len(selection.stages) > 1 or selection.bot_seeds_follow_indexes
    if options.out and (only_the_file_knows or (options.update and layouts_file(options))):
        return "file", {}
    if layouts_file(options):  # That file knows its own seed and first click.
        return "options", {"layouts": options.layouts, "games": options.games}
    seed = selection.seed
    if seed is None and selection.has_secret_seed:
        seeds = {source.secret_seed for source in selection.sources if source.takes_a_seed}
        if len(seeds) > 1:  # Only bundled suites got the secret seed, and --seed would reseed the user's own too.
            return "nowhere", {}
        [seed] = seeds
    layouts = tuple(source.typed for source in selection.sources)
    if layouts == (bundled.DEFAULT_SUITE,) and not options.layouts:
        layouts = ()
    return "options", options.values(Effect.LAYOUTS) | {
        "layouts": layouts,
        "games": selection.games,
        "seed": seed,
        "first_click": selection.first_click if selection.first_clicks else None,
    }


def _digest_of_value(name: str, value: str, plan: Plan, settings: Settings) -> str:
    """Return a hash of an environment variable's value. The hash is slow on purpose, as the value may be a password.

    The salt is made from data that is the same in every shard and every update of a run, so that their hashes can be
    compared.
    """
    first = plan.entries[0].entry.source
    boards = sorted(first.mines) if isinstance(first, Layout) else [first.mines, first.seed]
    salt = ascii([name, settings.bot_seed, first.rows, first.cols, first.start, boards]).encode()
    return pbkdf2_hmac("sha256", value.encode(errors="surrogateescape"), salt, 100_000).hex()
