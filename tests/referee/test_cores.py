"""Tests how a CPU quota is found, on trees of files that are laid out as Linux lays out its control groups."""

import pytest

from minesweep_cli.referee.cores import quota_in_cores, usable_cores

VERSION_2 = "30 24 0:26 {root} {top} rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
VERSION_1 = (
    "38 36 0:34 / {top}/cpuset rw - cgroup cgroup rw,cpuset\n"
    "37 36 0:33 {root} {top}/cpu,cpuacct rw shared:9 - cgroup cgroup rw,cpu,cpuacct\n"
    "46 36 0:42 / {top}/unified rw - cgroup2 cgroup2 rw\n"
)


def quota_of(shell, mounts, root, groups, files):
    top = shell.folder / "control groups"
    shell.write(
        "self/mountinfo",
        "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n" + mounts.format(root=root, top=str(top).replace(" ", "\\040")),
    )
    shell.write("self/cgroup", groups)
    for name, text in files.items():
        shell.write(f"control groups/{name}", text + "\n")
    return quota_in_cores(shell.folder / "self")


@pytest.mark.parametrize(
    ("root", "group", "files", "cores"),
    [
        ("/", "/", {"cpu.max": "200000 100000"}, 2),
        ("/", "/a/b", {"a/cpu.max": "150000 100000", "a/b/cpu.max": "max 100000"}, 1.5),
        ("/", "/a/b", {"a/cpu.max": "400000 100000", "a/b/cpu.max": "25000 50000"}, 0.5),
        ("/", "/a/b", {"a/cpu.max": "max 100000", "a/c/cpu.max": "100000 100000", "../cpu.max": "1 1"}, None),
        ("/", "/", {"cpu.max": ""}, None),
        ("/a", "/a/b", {"b/cpu.max": "300000 100000"}, 3),
        ("/", "/../elsewhere", {"../elsewhere/cpu.max": "100000 100000"}, None),
    ],
)
def test_version_2(minesweep, root, group, files, cores):
    assert quota_of(minesweep, VERSION_2, root, f"0::{group}\n", files) == cores


@pytest.mark.parametrize(
    ("root", "group", "quotas", "cores"),
    [
        ("/", "/", {".": -1}, None),
        ("/docker/12ab", "/docker/12ab", {".": 200000}, 2),
        ("/", "/slurm/job:1/step", {".": -1, "slurm/job:1": 300000, "slurm/job:1/step": -1}, 3),
    ],
)
def test_version_1(minesweep, root, group, quotas, cores):
    files = {}
    for folder, quota in quotas.items():
        files[f"cpu,cpuacct/{folder}/cpu.cfs_quota_us"] = str(quota)
        files[f"cpu,cpuacct/{folder}/cpu.cfs_period_us"] = "100000"
    groups = f"3:cpuset:/other\n2:cpu,cpuacct:{group}\n0::/\n"
    assert quota_of(minesweep, VERSION_1, root, groups, files) == cores


@pytest.mark.parametrize(("quota", "jobs"), [(0.5, 1), (2.5, 3), (100, 8), (None, 8)])
def test_a_quota_is_rounded_up_to_whole_cores(monkeypatch, quota, jobs):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(8), raising=False)
    monkeypatch.setattr("minesweep_cli.referee.cores.quota_in_cores", lambda _: quota)
    assert usable_cores() == jobs


def test_a_system_without_control_groups_has_no_quota(tmp_path):
    assert quota_in_cores(tmp_path) is None
