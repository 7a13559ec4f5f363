"""Finds, for each controller that a command names, its row in the results file that the command adds to."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from minesweep_cli.controllers.finding import holds_a_controller
from minesweep_cli.controllers.naming import name_parts
from minesweep_cli.controllers.spec import ControllerSpec
from minesweep_cli.errors import InputError
from minesweep_cli.results.store import Store
from minesweep_cli.results.stored_controller import StoredController
from minesweep_cli.signatures import COLLECTED


def stored_numbers(
    store: Store, controllers: Sequence[ControllerSpec], described: Sequence[StoredController]
) -> list[int | None]:
    """Return each controller's number in the results file, or None for a controller that the file does not hold.

    `described` holds each of the controllers in the form in which it would be stored. A controller is matched to a
    stored row by its path, unless a course site's ids say that the row is somebody else's. If no row has that path, the
    controller may have moved, and only then is it matched by its person's id, or else by name.
    """
    unclaimed = {number: store.setup.controllers[number] for number in store.setup.current}
    # These two indexes spare a large class the comparison of every controller with every row.
    rows_at: dict[str, list[int]] = {}
    gone_by_last_name: dict[str, list[int]] = {}
    for number, row in unclaimed.items():
        paths = _possible_paths(row, store)
        for path in paths or [""]:  # A bundled controller has no path.
            rows_at.setdefault(path, []).append(number)
        # A row whose controller is still in its place belongs to somebody else's bot, even if it has the same name.
        if paths and not any(map(holds_a_controller, paths)):
            gone_by_last_name.setdefault(_last_name(row.name), []).append(number)

    def open_to(new: StoredController, candidates: Iterable[int]) -> dict[int, StoredController]:
        return _not_somebody_elses({number: unclaimed[number] for number in candidates if number in unclaimed}, new)

    numbers: list[int | None] = []
    for controller, new in zip(controllers, described, strict=True):
        found = _at_the_same_path(controller, open_to(new, rows_at.get(controller.location, [])), store)
        numbers.append(found)
        if found is not None:
            del unclaimed[found]  # `compare bot bot` has two rows with one path, and each is claimed once.
    for place, controller in enumerate(controllers):
        if numbers[place] is None and controller.location:
            new = described[place]
            found = _of_the_same_person(new, unclaimed, store)
            if found is None:
                gone = gone_by_last_name.get(_last_name(controller.name), [])
                found = _moved_namesake(controller, new, open_to(new, gone), store)
            numbers[place] = found
            if found is not None:
                del unclaimed[found]
    return numbers


def unused_name(controller: ControllerSpec, taken: set[str]) -> str:
    """Return a name for a new controller that is not in `taken`.

    If the controller's own name is taken, its parent folders are put in front, as in `bob/bot`. If that is not enough,
    a number is appended, as in `bob/bot#2`.
    """
    name = controller.name
    parents = []
    if controller.location:
        folders_in_its_name = 1 + _without_variant(name).count("/")
        parents = list(name_parts(Path(controller.location))[:-folders_in_its_name])
    while name in taken and parents:
        name = f"{parents.pop()}/{name}"
    numbered, number = name, 1
    while numbered in taken:
        number += 1
        numbered = f"{name}#{number}"
    return numbered


def _site_id(row: StoredController) -> tuple[str, str] | None:
    """Return the course site and the id of the person who handed in a controller, or None if they are not known."""
    return (row.person.site, row.person.id) if row.person and row.person.id else None


def _not_somebody_elses(rows: dict[int, StoredController], new: StoredController) -> dict[int, StoredController]:
    """Return the rows, without those whose id on a course site differs from the id of the `new` controller's person."""
    if not _site_id(new):
        return rows
    return {number: row for number, row in rows.items() if _site_id(row) in (None, _site_id(new))}


def _of_the_same_person(new: StoredController, rows: dict[int, StoredController], store: Store) -> int | None:
    """Return the number of the row that has the same person's id as the `new` controller, or None if no row has.

    Raise InputError if that row holds later work, which the new controller would otherwise replace.
    """
    site_id = _site_id(new)
    if not new.person or not site_id:
        return None
    for number, row in rows.items():
        if not row.person or _site_id(row) != site_id or row.variant != new.variant:
            continue
        if new.person.order and row.person.order and new.person.order < row.person.order:
            raise InputError(
                f"{store.path}: holds later work by the same person than {new.source}, from {row.source}; "
                "`collect` every download into one folder, and play that"
            )
        return number
    return None


def refuse_one_person_twice(described: Sequence[StoredController]) -> None:
    """Raise InputError if two of a tournament's controllers were handed in by one person, going by the site's id."""
    first_of: dict[object, StoredController] = {}
    for controller in described:
        if not _site_id(controller):
            continue
        first = first_of.setdefault((_site_id(controller), controller.variant), controller)
        if first is not controller:
            raise InputError(
                f"{first.source} and {controller.source} are one person's, who gets one row; `collect` every download "
                f"into one folder. To play a copy as well, delete its {COLLECTED}"
            )


def _at_the_same_path(controller: ControllerSpec, rows: dict[int, StoredController], store: Store) -> int | None:
    """Return the number of this controller's row among `rows`, which are those at its path, or None if it has none."""
    found = []
    for number, row in rows.items():
        # A bundled controller is known by its name.
        may_be_it = controller.location or _bare_name(row.name) == _bare_name(controller.name)
        if may_be_it and (row.variant == controller.variant or row.name == controller.name):
            found.append(number)
    if len({rows[number].locations[:1] for number in found}) > 1:
        raise _ambiguous(store, controller, [rows[number] for number in found])
    return found[0] if found else None


def _moved_namesake(
    controller: ControllerSpec, described: StoredController, rows: dict[int, StoredController], store: Store
) -> int | None:
    """Return the number of this controller's stored row if the controller has moved, and otherwise None.

    `rows` are those whose own path no longer holds a controller, and one may fit if it has the same name. Raise
    InputError if such rows exist, but it is not certain which of them, if any, is this controller.
    """
    gone = [number for number, row in rows.items() if _are_namesakes(row.name, controller.name)]
    if not gone:
        return None
    sure = [
        number for number in gone if rows[number].is_same_version(described) or _ends_alike(rows[number], controller)
    ]
    if len(sure) != 1:
        raise _ambiguous(store, controller, [rows[number] for number in gone])
    return sure[0]


def _possible_paths(row: StoredController, store: Store) -> list[str]:
    """Return the paths at which a stored controller may be found today.

    If its stored absolute path still holds a controller, only that path is returned. Otherwise its path relative to the
    results file is returned too, as the controller and the file may have been moved together.
    """
    absolute = store.real_paths(filter(os.path.isabs, row.locations))
    if any(map(holds_a_controller, absolute)):
        return absolute
    return store.real_paths(row.locations)


def _ends_alike(row: StoredController, controller: ControllerSpec) -> bool:
    """Tell whether the controller's path and the path stored in the row have the same last two components."""
    stored_names = Path(row.locations[0]).parts[-2:]
    return Path(controller.location).parts[-len(stored_names) :] == stored_names


def _are_namesakes(one: str, other: str) -> bool:
    """Tell whether two names are equal, or one is the other with parent folders in front."""
    return f"/{one}".endswith(f"/{other}") or f"/{other}".endswith(f"/{one}")


def _last_name(name: str) -> str:
    """Return a name without its parent folders. Namesakes are equal in this."""
    return name.rpartition("/")[2]


def _without_variant(name: str) -> str:
    """Return a name without its parameters and its git revision: `bob/bot` for `bob/bot@HEAD:depth=2`."""
    return name.partition(":")[0].partition("@")[0]


def _bare_name(name: str) -> str:
    """Return a name without its variant, its parent folders and its number: `bot` for `bob/bot#2`."""
    return _without_variant(name).rpartition("/")[2].partition("#")[0]


def _ambiguous(store: Store, controller: ControllerSpec, rows: Sequence[StoredController]) -> InputError:
    played = " or ".join(f'"{row.name}" (played from {row.source})' for row in rows)
    return InputError(
        f"{store.path}: cannot tell whether {controller.source} is a new version of {played} or another controller; "
        "put it at that path if it is, and rename its folder if it is not"
    )
