"""Reads the record that `minesweep collect` keeps in each person's folder."""

import json
from contextlib import suppress
from pathlib import Path

from minesweep_cli.results.stored_controller import Person
from minesweep_cli.signatures import COLLECTED


def person_in(folder: Path) -> Person | None:
    """Return the person whose submission `collect` wrote into this folder, or None if it did not write the folder."""
    with suppress(OSError, ValueError):
        match json.loads((folder / COLLECTED).read_bytes()):
            case {"site": str(site), "id": str(site_id), "late": bool(late)}:
                return Person(site, site_id, late)
            case {"person": str()}:
                return Person(late=None)
    return None
