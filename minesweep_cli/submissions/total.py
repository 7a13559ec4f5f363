"""Refuses, before anything is written, downloads that would unpack to far more bytes than real submissions do."""

import os
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from minesweep_cli.errors import InputError
from minesweep_cli.submissions.submission import Submission
from minesweep_cli.submissions.unpacking import unpack
from minesweep_cli.text import one_line

MAX_TOTAL = 10 * 1024**3
# Real submissions do not shrink a hundredfold in a zip, but a file that was made to fill a disk does.
MAX_GROWTH = 100
# Up to this size, a download may grow by any factor.
ALWAYS_ALLOWED = 256 * 1024**2


def refuse_too_large(downloads: Sequence[Path], people: Iterable[Submission], encoding: str | None) -> None:
    """Raise InputError if the submissions would unpack to too many bytes, in total or relative to their packed size."""
    # Measuring a folder means walking all of it, so that is done only if it matters, and only once.
    packed_size = cache(lambda: sum(map(_size_on_disk, downloads)))
    total = 0
    sizes = []
    for person in people:
        size = sum(attempt.size_on_disk for attempt in unpack(person.attempts, encoding, only_sizes=True))
        sizes.append((size, person.origin.name))
        total += size
        if total > MAX_TOTAL:
            limit = f"{MAX_TOTAL >> 30} GiB"
        elif total > ALWAYS_ALLOWED and total > MAX_GROWTH * packed_size():
            limit = f"{ALWAYS_ALLOWED >> 20} MiB and {MAX_GROWTH} times its own size"
        else:
            continue
        largest = ", ".join(f"{name} ({size >> 20} MiB)" for size, name in sorted(sizes, reverse=True)[:3])
        raise InputError(
            one_line(
                f"{', '.join(map(str, downloads))}: would unpack to over the limit of {limit}, so nothing was written; "
                f"take out the largest submissions, such as {largest}, or collect it in parts"
            )
        )


def _size_on_disk(download: Path) -> int:
    """Return the size of a zip, or that of all the files below a folder."""
    if not download.is_dir():
        return download.stat().st_size
    return sum(os.lstat(Path(folder, name)).st_size for folder, _, names in os.walk(download) for name in names)
