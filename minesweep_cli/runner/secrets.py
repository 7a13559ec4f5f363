"""Finds what a run keeps from each controller: its results file, its layouts, and the controller's rivals."""

import os
from collections.abc import Sequence

from minesweep_cli import bundled, marks
from minesweep_cli.controllers import files
from minesweep_cli.controllers.finding import holds_a_controller
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.layouts.selection import Selection
from minesweep_cli.referee.settings import Settings
from minesweep_cli.results.store import Store
from minesweep_cli.runner.options import Options


def find_layout_files(selection: Selection, stores: Sequence[Store]) -> list[str]:
    """Return the real paths of the user's files from which the run's layouts came, now or for a results file."""
    paths = []
    for store in stores:
        paths += store.real_paths(store.setup.layout_files)
    for source in selection.sources:
        paths += source.files
    installed = set(map(str, bundled.suites().values()))
    return [path for path in dict.fromkeys(paths) if path not in installed and os.path.exists(path)]


def with_their_files(
    controllers: Sequence[ControllerSpec],
    layout_files: Sequence[str],
    stores: Sequence[Store],
    options: Options,
    settings: Settings,
) -> list[ControllerSpec]:
    """Return the controllers, each with the list of its files. `stores` are the results files that the run reads."""
    secrets = dict.fromkeys(layout_files, files.LAYOUTS)
    if options.out:
        for ending in ("", *marks.SIDE_FILES):
            secrets[os.path.realpath(options.out) + ending] = files.RESULTS
    homes = [path for controller in controllers for path in controller.real_homes]
    secrets |= dict.fromkeys(homes + stored_homes(stores), files.RIVAL)
    bounds = files.Bounds(
        secrets,
        allowed=tuple(map(os.path.realpath, settings.allow_read)),
        follows_links=settings.isolation != "sandbox" and not options.cluster,
    )
    return [files.with_files(controller, bounds) for controller in controllers]


def stored_homes(stores: Sequence[Store]) -> list[str]:
    """Return the real paths at which the controllers of these results files still are."""
    homes: list[str] = []
    for store in stores:
        for number in store.setup.current:
            homes += filter(holds_a_controller, store.real_paths(store.setup.controllers[number].locations))
    return homes
