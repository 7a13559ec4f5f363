"""Reads Gradescope's export: a folder submission_N for each submission, and a file that says whose each one is."""

import re
from collections.abc import Sequence

from minesweep_cli.errors import InputError
from minesweep_cli.parsing.ruby_yaml import Value, read_ruby_yaml
from minesweep_cli.submissions.items import Item
from minesweep_cli.submissions.record import Origin
from minesweep_cli.submissions.submission import Submission, Upload, attempts_of
from minesweep_cli.text import one_line

_METADATA = "submission_metadata.yml"
# The file holds the autograder's output for every attempt, so it can be large.
_MAX_METADATA_BYTES = 512 * 1024**2
# A later submission has a higher number.
_FOLDER = re.compile(r"submission_([0-9]{1,20})")


def recognised(items: Sequence[Item]) -> list[Item]:
    """Return the submissions' folders and the metadata, or nothing if the metadata is missing."""
    if not any(item.file and item.name == _METADATA for item in items):
        return []
    return [item for item in items if item.name == _METADATA or (not item.file and _FOLDER.fullmatch(item.name))]


def submissions(items: Sequence[Item]) -> list[Submission]:
    """Return a submission for each submitter. A folder for which the metadata names nobody keeps its own name."""
    folders = {item.name: item for item in items if not item.file}
    metadata = _read_metadata(next(item for item in items if item.file))
    result = []
    # A submission without files has no folder, but its submitters still get a row.
    for name in dict.fromkeys([*folders, *metadata]):
        found = _FOLDER.fullmatch(name)
        if not found:
            continue
        entries = folders[name].entries_as(None) if name in folders else []
        attempts = attempts_of([Upload(0, entry) for entry in entries])
        for submitter in _submitters(metadata.get(name)) or [{}]:
            sid, email = submitter.get(":sid", ""), submitter.get(":email", "")
            person = submitter.get(":name") or email or name
            origin = Origin(person, "gradescope", sid, order=int(found[1]), email=email, item=name)
            result.append(Submission(origin, attempts))
    return result


def _read_metadata(item: Item) -> dict[str, Value]:
    """Return what the metadata says of each submission, by the name of the submission's folder."""
    assert item.file
    if item.file.size > _MAX_METADATA_BYTES:
        raise InputError(f"{_METADATA}: is over the limit of {_MAX_METADATA_BYTES >> 20} MiB; delete its `:history:`")
    metadata = read_ruby_yaml(item.head(item.file.size), _METADATA, keys=(":submitters", ":name", ":sid", ":email"))
    if not isinstance(metadata, dict):
        raise InputError(f"{_METADATA}: is damaged, or lists no submissions; export them again")
    return metadata


def _submitters(submission: Value | None) -> list[dict[str, str]]:
    """Return the fields of each submitter in one submission's metadata. A field that is not text is left out."""
    listed = submission.get(":submitters") if isinstance(submission, dict) else None
    if not isinstance(listed, list):
        return []
    return [
        {key: one_line(value.strip()) for key, value in submitter.items() if isinstance(value, str)}
        for submitter in listed
        if isinstance(submitter, dict)
    ]
