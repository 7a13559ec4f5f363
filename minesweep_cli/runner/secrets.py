"""Finds the files that a run hides from each controller: the results file, the layouts and the rivals' code."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from minesweep_cli import bundled, signatures
from minesweep_cli.controllers import files
from minesweep_cli.controllers.finding import holds_a_controller
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.layouts.selection import Selection
from minesweep_cli.options import Options
from minesweep_cli.referee.settings import Settings
from minesweep_cli.results.store import Store


class LayoutFiles(NamedTuple):
    """Lists the user's layout files: those of this run, and those recorded in the results files that it reads."""

    paths: list[str]  # These are real paths.
    prints: frozenset[str]  # These fingerprints find the files again after a move, and find their copies.


def find_layout_files(selection: Selection, stores: Sequence[Store], options: Options) -> LayoutFiles:
    """Return the layout files that the run uses, and those that are recorded in the results files that it reads.

    The files of bundled suites are left out, as they are public and need not be hidden from controllers. The file of
    `--config` counts as a layout file, because it may hold the seed.
    """
    found: list[str] = []
    prints: set[str] = set()
    for store in stores:
        found += store.real_paths(store.setup.layout_files)
        prints.update(store.setup.layout_prints)
    for source in selection.sources:
        found += source.files
    if options.config:
        found.append(os.path.realpath(options.config))
    installed = set(map(str, bundled.suites().values()))
    paths = [path for path in dict.fromkeys(found) if path not in installed and os.path.exists(path)]
    prints.update(signatures.fingerprint(Path(path)) for path in paths if signatures.head_of(Path(path), 1))
    return LayoutFiles(paths, frozenset(prints))


def with_their_files(
    controllers: Sequence[ControllerSpec],
    layout_files: LayoutFiles,
    stores: Sequence[Store],
    options: Options,
    settings: Settings,
) -> list[ControllerSpec]:
    """Return the controllers, each with the list of its files. `stores` are the results files that the run reads."""
    secrets = dict.fromkeys(layout_files.paths, files.LAYOUTS)
    if options.out:
        for ending in ("", *signatures.SIDE_FILES):
            secrets[os.path.realpath(options.out) + ending] = files.RESULTS
    homes = [path for controller in controllers for path in controller.real_homes]
    secrets |= dict.fromkeys(homes + stored_homes(stores), files.RIVAL)
    bounds = files.Bounds(
        secrets,
        layout_prints=layout_files.prints,
        allowed=tuple(map(os.path.realpath, settings.allow_read)),
        follows_links=settings.isolation != "sandbox" and not options.cluster,
    )
    return [files.with_files(controller, bounds) for controller in controllers]


def stored_homes(stores: Sequence[Store]) -> list[str]:
    """Return the real path of each current controller in these results files, if a controller is still found there."""
    homes: list[str] = []
    for store in stores:
        for number in store.setup.current:
            homes += filter(holds_a_controller, store.real_paths(store.setup.controllers[number].locations))
    return homes
