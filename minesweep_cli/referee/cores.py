"""Counts the cores that this process may use. A container may see many more than its CPU quota allows.

Linux sets a quota on a control group, and it binds all the groups below. The usual libraries read only one group.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from math import ceil
from pathlib import Path, PurePosixPath


def usable_cores() -> int:
    """Return how many cores this process may run on, or its quota in whole cores if that is less."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quota = quota_in_cores(Path("/proc/self"))
    return min(cores, ceil(quota)) if quota else cores


def quota_in_cores(process: Path) -> float | None:
    """Return the smallest CPU quota that binds a process, or None if none does. `process` is its folder in /proc."""
    try:
        folders = list(_groups_above(process))
    except OSError:
        return None
    return min(filter(None, map(_quota_of, folders)), default=None)


def _groups_above(process: Path) -> Iterator[Path]:
    """Yield the folder of each control group that could limit a process's CPU, from its own group up to the mount."""
    # This maps each resource of version 1, such as "cpu", to the process's group. Version 2's has the key "".
    groups: dict[str, PurePosixPath] = {}
    for line in os.fsdecode((process / "cgroup").read_bytes()).splitlines():
        _, resources, group = line.split(":", 2)
        groups |= dict.fromkeys(resources.split(","), PurePosixPath(group))
    for line in os.fsdecode((process / "mountinfo").read_bytes()).split("\n"):
        mount, _, file_system = line.partition(" - ")
        if file_system.startswith("cgroup2 "):
            own = groups.get("")
        elif file_system.startswith("cgroup ") and "cpu" in file_system.split()[-1].split(","):
            own = groups.get("cpu")
        else:
            continue
        # A container's mount shows only the groups from `root` down.
        root, mount_point = map(_unescaped, mount.split(" ")[3:5])
        if own and own.is_relative_to(root) and ".." not in own.parts:
            inside = own.relative_to(root)
            yield from (Path(mount_point, group) for group in (inside, *inside.parents))


def _quota_of(group: Path) -> float | None:
    """Return the quota, in cores, that is set on the control group with this folder, or None if none is set."""
    with suppress(OSError, ValueError):  # In version 2, a group without a quota has "max" in its place.
        quota, period = map(int, (group / "cpu.max").read_text().split())
        return quota / period
    with suppress(OSError, ValueError):  # In version 1, it has -1.
        quota = int((group / "cpu.cfs_quota_us").read_text())
        if quota > 0:
            return quota / int((group / "cpu.cfs_period_us").read_text())
    return None


def _unescaped(path: str) -> str:
    """Return a path from `mountinfo`, in which a character such as a space is a backslash and three octal digits."""
    return re.sub(r"\\([0-7]{3})", lambda escape: chr(int(escape[1], 8)), path)
