"""Tests which archives `minesweep collect` unpacks, what it leaves out, and what it refuses."""

import gzip
import os
import tarfile
import time
import zipfile

import pytest
from helpers import WINNER, linux_only
from submissions.making import BOT, collect, files_in, tarred, wins, zipped

from minesweep_cli.errors import InputError


def test_a_bad_submission_is_refused_alone_and_writes_nothing_elsewhere(minesweep):
    link = zipfile.ZipInfo("link/data")
    link.external_attr = 0o120777 << 16
    nested = zipped({BOT: WINNER})
    for _ in range(3):
        nested = zipped({"in.zip": nested})
    download = {
        f"good/{BOT}": WINNER,
        "up.zip": zipped({"../../escaped.py": "", BOT: WINNER}),
        "absolute.zip": zipped({zipfile.ZipInfo(str(minesweep.folder / "escaped.py")): ""}),
        "large.zip": zipped({"zeros": bytes(101 * 2**20)}),
        "many.zip": zipped({str(n): "" for n in range(5001)}),
        "nested.zip": nested,
        link: str(minesweep.folder),
        "link/data/escaped.py": "",
        f"link/{BOT}": WINNER,
        "rival/minesweeper_controller.yaml": f"file: ../../good/{BOT}",
    }
    problems = {name: row["problem"] for name, row in collect(minesweep, download, status=1).items()}
    assert [name for name, problem in problems.items() if not problem] == ["good", "link"]
    for name, words in {
        "up": "leads out",
        "large": "100 MiB",
        "many": "5,000 files",
        "nested": "3 deep",
        "rival": "outside",
    }.items():
        assert words in problems[name]
    assert [name for name in files_in(minesweep.folder) if "escaped" in name] == ["class/link/data/escaped.py"]
    assert len(wins(minesweep)) == 8


@linux_only
def test_links_in_a_clone_are_followed_only_within_it(minesweep):
    secret, bot = minesweep.write("secret.yaml", "mines"), minesweep.bot("clones/ann", WINNER)
    os.symlink(secret, bot / "outside")
    os.symlink(BOT, bot / "inside")
    assert "left out 1 link" in minesweep("collect", "clones", "--into", "class").stdout
    assert files_in(minesweep.folder / "class/ann") == [".collected.json", "inside", BOT, "minesweeper_controller.yaml"]


def test_a_download_that_would_fill_the_disk_is_refused_before_anything_is_written(minesweep):
    swollen = zipped({BOT: WINNER, "zeros": bytes(99 * 2**20)})
    (minesweep.folder / "all.zip").write_bytes(zipped({f"{name}.zip": swollen for name in "abcd"}))
    told = minesweep("collect", "all.zip", "--into", "class", status=2).stderr
    assert "256 MiB and 100 times its own size" in told and "a (99 MiB)" in told
    assert not (minesweep.folder / "class").exists()


def test_the_total_is_held_against_a_download_that_is_as_large_as_it_looks(minesweep, monkeypatch):
    from minesweep_cli.submissions import collecting, total

    for name in "abc":
        minesweep.write(f"clones/{name}/table.txt", "x" * 100_000)
    folders = ([minesweep.folder / "clones"], minesweep.folder / "class", None, print)
    monkeypatch.setattr(total, "ALWAYS_ALLOWED", 0)
    assert len(collecting.collect(*folders)) == 3
    monkeypatch.setattr(total, "MAX_TOTAL", 250_000)
    with pytest.raises(InputError, match="over the limit"):
        collecting.collect(*folders)


def member(name, kind, **fields):
    info = tarfile.TarInfo(name)
    info.type = kind
    for field, value in fields.items():
        setattr(info, field, value)
    return info


@pytest.mark.parametrize(("name", "mode"), [("a.tar", "w"), ("a.tar.gz", "w:gz"), ("a.TGZ", "w:gz"), ("a.tar.gz", "w")])
def test_a_tar_is_unpacked_without_its_links_and_devices(course, name, mode):
    files = {
        member("./p", tarfile.DIRTYPE): "",
        f"./p/{BOT}": WINNER,
        "./p/._junk": "",
        "./p/données.zip": zipped({"table": ""}),
        member("p/soft", tarfile.SYMTYPE, linkname="../../elsewhere"): "",
        member("p/hard", tarfile.LNKTYPE, linkname=f"p/{BOT}"): "",
        member("p/device", tarfile.CHRTYPE): "",
        member("p/pipe", tarfile.FIFOTYPE): "",
    }
    row = course.collect({name: tarred(files, mode)})["a"]
    assert course.playing(row) == WINNER and row.links == ["a/p/soft", "a/p/hard"]
    assert sorted(os.listdir(course.into / "a/a/p")) == ["données", "données.zip", BOT]


def test_a_bad_tar_is_refused_alone_and_quickly(course):
    # Each copy of this gzip member adds 64 MiB of zeros.
    zeros = gzip.compress(bytes(2**26), compresslevel=1)
    empty_file = tarfile.TarInfo("x").tobuf()
    tars = {
        "huge": (gzip.compress(member("x", tarfile.REGTYPE, size=2**32).tobuf()) + zeros * 64, "100 MiB"),
        "large": (gzip.compress(member("x", tarfile.REGTYPE, size=2**27).tobuf()) + zeros * 3, "100 MiB"),
        "header": (gzip.compress(member("x", tarfile.XHDTYPE, size=2**32).tobuf()) + zeros * 64, "damaged"),
        "backwards": (empty_file + member("x", tarfile.REGTYPE, size=-512).tobuf(tarfile.GNU_FORMAT), "damaged"),
        "garbled": (empty_file + b"?" * 1024, "damaged"),
        "many": (gzip.compress(empty_file * 5001), "5,000 files"),
        "endless": (gzip.compress(empty_file * 10_000) * 1000, "5,000 files"),
        "up": (tarred({"../../escaped.py": ""}), "leads out"),
        "cut": (tarred({BOT: os.urandom(9999)})[:5000], "damaged"),
        "text": (b"no tar", "damaged"),
        "nested": (tarred({"a.tar": tarred({"b.tar": tarred({"c.tar": tarred({})})})}), "3 deep"),
    }
    download = course.zip("all.zip", {f"{name}.tgz": data for name, (data, _) in tars.items()} | {"good.py": WINNER})
    began = time.process_time()
    rows = course.collect(download)
    assert time.process_time() - began < 10
    assert not rows["good"].problem
    for name, (_, words) in tars.items():
        assert words in rows[name].problem


def test_a_compression_method_that_we_cannot_read_is_named(course):
    deflate64 = bytearray(zipped({BOT: WINNER}))
    deflate64[deflate64.index(b"PK\x01\x02") + 10] = 9  # This byte of the zip's directory is the method.
    rows = course.collect({"ann.zip": bytes(deflate64), "bob.rar": "", "cy/bot.7z": "", "di.tar.xz": ""})
    for name, method in {"ann": "Deflate64", "bob": "RAR", "cy": "7-Zip", "di": "xz"}.items():
        assert f"is packed with {method}, which we cannot read" in rows[name].problem


@linux_only
def test_a_program_gets_back_the_execute_bit_that_its_zip_lost(minesweep):
    script = "#!/bin/sh\nwhile read w rest; do case $w in minesweep|game) echo ready;; go) echo open 0 0;; esac; done\n"
    download = {"ann/minesweeper_controller.yaml": "command: ./bot", "ann/bot": script, "ann/data": ""}
    collect(minesweep, download)
    folder = minesweep.folder / "class/ann/submission"
    assert wins(minesweep) == {"ann": 2} and not os.access(folder / "data", os.X_OK)
    (folder / "bot").chmod(0o644)
    collect(minesweep, download)
    assert os.access(folder / "bot", os.X_OK)
