"""Chooses two versions of one controller in a results file, for a comparison that names only that file."""

from minesweep_cli.errors import InputError
from minesweep_cli.results.store import Store
from minesweep_cli.text import one_line


def last_two_versions(store: Store, label: str | None) -> tuple[int, int]:
    """Return the numbers of the version before the controller that reports show as `label`, and of that controller.

    `label` may be None if the file has one controller, or if only one of its controllers has several versions.
    """
    controllers = store.setup.controllers
    newer = _the_one_with_versions(store) if label is None else store.controller_named(label)
    chosen = controllers[newer]
    older = [number for number, each in enumerate(controllers) if each.name == chosen.name and each.age > chosen.age]
    if older:
        return min(older, key=lambda number: controllers[number].age), newer
    if chosen.age:
        problem = f"{chosen.label} is the first version; name a later one, or give -c BASELINE -c CANDIDATE"
    else:
        problem = f"{chosen.label} has only one version; change it and play it again with --out and --update"
        if len(controllers) > 1:
            problem += ", or give -c BASELINE -c CANDIDATE"
    raise InputError(one_line(f"{store.path}: {problem}"))


def _the_one_with_versions(store: Store) -> int:
    """Return the number of the file's only controller, or else of the only one that has an earlier version."""
    controllers, current = store.setup.controllers, store.setup.current
    if len(current) == 1:
        return current[0]
    names_of_earlier_versions = {each.name for each in controllers if each.age}
    with_versions = [number for number in current if controllers[number].name in names_of_earlier_versions]
    if len(with_versions) == 1:
        return with_versions[0]
    if with_versions:
        labels = ", ".join(controllers[number].label for number in with_versions)
        problem = f"{labels} each have several versions; choose one with -c NAME"
    else:
        labels = ", ".join(each.label for each in controllers)
        problem = f"no controller has an earlier version; give -c BASELINE -c CANDIDATE, from {labels}"
    raise InputError(one_line(f"{store.path}: {problem}"))
