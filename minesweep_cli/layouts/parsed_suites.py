"""Reads a bundled suite from a copy that is parsed already, which spares most runs the import of the YAML reader.

After editing a bundled suite, write the copy anew with `python -m minesweep_cli.layouts.parsed_suites`. Until then,
that suite is read from its YAML.
"""

import json
from pathlib import Path

from minesweep_cli import bundled
from minesweep_cli.layouts.suite import Suite
from minesweep_cli.layouts.suite_json import suite_from_json, suite_to_json
from minesweep_cli.signatures import file_hash

_COPY = Path(__file__).with_suffix(".json")  # This holds each suite under the hash of its YAML file.


def read_bundled(path: Path) -> Suite:
    """Return the suite in one of the files that `bundled.suites` lists."""
    if stored := json.loads(_COPY.read_bytes()).get(file_hash(path).hex()):
        return suite_from_json(stored | {"path": str(path)})
    return _from_yaml(path)


def _from_yaml(path: Path) -> Suite:
    from minesweep_cli.layouts.reading import read_file

    return read_file(path).suite


def _write_the_copy() -> None:
    suites = {}
    for path in bundled.suites().values():
        suites[file_hash(path).hex()] = suite_to_json(_from_yaml(path)) | {"path": ""}
    _COPY.write_text(json.dumps(suites, separators=(",", ":")) + "\n", encoding="utf-8")


if __name__ == "__main__":
    _write_the_copy()
