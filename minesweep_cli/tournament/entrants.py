"""Turns the files of controllers into named entrants."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from minesweep_cli.errors import InputError
from minesweep_cli.layouts.command_file import read_command
from minesweep_cli.referee import lines
from minesweep_cli.referee.settings import Entrant
from minesweep_cli.tournament.interfaces import interface_of, owner_of


def name_entrants(files: Sequence[Path]) -> list[Entrant]:
    """Each is named by its folder, with as many parents as tell it from the others."""
    places = {file: _place(file.parent / owner_of(file)) for file in files}
    depth = dict.fromkeys(files, 1)
    while True:
        names = {file: "/".join(places[file][-depth[file] :]) for file in depth}
        taken = Counter(names.values())
        clashing = [file for file in depth if taken[names[file]] > 1 and depth[file] < len(places[file])]
        if not clashing:
            break
        for file in clashing:
            depth[file] += 1
    entrants, seen = [], Counter[str]()
    for file in files:
        name = os.fsencode(names[file]).decode(errors="replace")
        seen[name] += 1
        entrants.append(_entrant(name if seen[name] == 1 else f"{name}#{seen[name]}", file))
    return entrants


def _place(folder: Path) -> tuple[str, ...]:
    """Below the working folder, a name must not depend on what that is called: it differs from machine to machine."""
    here = Path.cwd()
    return folder.relative_to(here).parts if here in folder.parents else folder.parts[1:] or folder.parts


def _entrant(name: str, file: Path) -> Entrant:
    entrant = Entrant(name, file, interface_of(file) or "native", shares_folder=bool(owner_of(file)))
    if not os.path.isfile(file):
        return entrant._replace(problem="it is not an ordinary file; replace it with the file itself")
    if entrant.interface != "command":
        return entrant
    try:
        return entrant._replace(command=read_command(file, lines.VERSION))
    except InputError as error:  # one broken entry must not stop a tournament
        return entrant._replace(problem=str(error))
