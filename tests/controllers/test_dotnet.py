"""Entries of the 2019 .NET contest play unedited. These tests use real Mono and the real .NET SDK."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from helpers import BEST_ISOLATION, ROOT, easy_suite, outcomes

needs_mono = pytest.mark.skipif(
    not (shutil.which("mono") and shutil.which("mcs")),
    reason="needs Mono (Debian: apt install mono-runtime mono-mcs)",
)
ENTRY = """
using System; using System.Linq; using System.Collections.Generic; using Minesweeper;
namespace Any { public class Entry : IControl {
    List<List<MinesCellInfo>> first;
    int Deep(int n) { return n == 0 ? 0 : Deep(n - 1) + Math.Min(n, 0); }
    public void Reveal(out bool useFlag, out int y, out int x, List<List<MinesCellInfo>> mines) {
        useFlag = false; y = x = 0; // 지뢰 찾기
        BODY
    }
} }
"""


def entry(minesweep, file, body="", encoding="utf-8-sig"):
    """Write an entry that opens the top left cell, unless the statements in `body` change its move."""
    path = minesweep.write(file, "")
    path.write_bytes(ENTRY.replace("BODY", body).replace("\n", "\r\n").encode(encoding))
    return path


@needs_mono
def test_the_habits_of_real_entries(minesweep):
    minesweep.write("one.yaml", "start: [0, 0]\ngrid: ['..*..', '.....', '*...*']")
    body = """
        Console.WriteLine("open 0 2"); Console.ReadLine();
        if (first == null) { first = mines; useFlag = true; x = 2 + Deep(400000); mines[2][1].Idx = 0; return; }
        if (!first[0][2].UseFlag || first[1][1].MineCountHint != 2 || first[2][4].Idx != 14) throw new Exception();
        useFlag = true; y = 2; x = first[2][0].UseFlag ? 4 : Util.Zero;
    """
    minesweep.write("kim/Helpers/Util.cs", "static class Util { public const int Zero = 0; }")
    entry(minesweep, "kim/kim_MineSweeperController.cs", body, "cp949")
    report = minesweep.json("run", "-c", "kim", "--layouts", "one.yaml", "--repeat", 2, "-j", 1, "--per-game")
    assert (report["controllers"][0]["name"], outcomes(report)) == ("kim", ["won", "won"])


@needs_mono
@pytest.mark.parametrize("encoding", ["cp949", "utf-16"])
def test_korean_names_compile_in_each_documented_encoding(minesweep, encoding):
    entry(minesweep, "bot/MinesweeperController.cs", "int 폭 = '가' - 0xAC00; x = 폭;", encoding)
    assert outcomes(minesweep.json("run", "bot", "--layouts", easy_suite(minesweep, 1), "--per-game")) == ["won"]


@needs_mono
def test_a_dll_built_against_another_copy_of_the_contests_assembly(minesweep):
    minesweep.write(
        "build/Minesweeper.cs",
        """
        using System.Collections.Generic;
        [assembly: System.Reflection.AssemblyVersion("1.0.0.0")]
        namespace Minesweeper {
            public class MinesCellInfo { public int Idx { get; set; } }
            public interface IControl { void Reveal(out bool f, out int y, out int x, List<List<MinesCellInfo>> m); }
        }
        """,
    )
    entry(minesweep, "build/Entry.cs", "x = mines[0][1].Idx;")
    for options in (["Minesweeper.cs"], ["Entry.cs", "-r:Minesweeper.dll", "-out:MinesweeperController.dll"]):
        subprocess.run(["mcs", "-t:library", "-warn:0", *options], cwd=minesweep.folder / "build", check=True)
    report = minesweep.json("run", "-c", "build", "--layouts", easy_suite(minesweep, 2), "--per-game")
    assert outcomes(report) == ["won", "won"]


@needs_mono
@pytest.mark.slow
def test_entries_in_one_folder_fail_each_by_itself(minesweep):
    rival = entry(minesweep, "all/good_MineSweeperController.cs")
    bodies = {
        "throws": "x = mines[5][0].Idx;",
        "hangs": "while (true) {}",
        "overflows": "x = Deep(-1);",
        "typo": "nonsense();",
        "spy": f'System.IO.File.ReadAllText(@"{rival}");',
    }
    for name, body in bodies.items():
        entry(minesweep, f"all/{name}_minesweepercontroller.CS", body)
    minesweep.write("all/junk/MinesweeperController.dll", "not an assembly")
    options = ("--layouts", easy_suite(minesweep, 1), "--move-timeout", 3, "--out", "r.db", *BEST_ISOLATION)
    done = minesweep("tournament", "all", *options, "--format", "json")
    report = json.loads(done.stdout)
    assert {row["name"]: list(row["outcomes"]) for row in report["controllers"]} == {
        "good": ["won"],
        "throws": ["crash"],
        "hangs": ["timeout"],
        "overflows": ["crash"],
        "spy": ["crash" if report["isolation"] == "sandbox" else "won"],
        "typo": [],
        "junk": [],
    }
    in_full = "".join(minesweep("report", "r.db", "-c", name).stdout for name in ("throws", "typo", "junk"))
    for words in ("ArgumentOutOfRangeException", "Any.Entry.Reveal", "(8,9): error CS0103", "BadImageFormatException"):
        assert words in " ".join(in_full.split())
    assert "MinesweepHost" not in done.stderr + in_full
    hidden = minesweep("report", "r.db", "--controller", "throws", "--hide-boards").stdout
    assert 'ArgumentOutOfRangeException\n    File "throws_minesweepercontroller.CS", line 8' in hidden


@pytest.mark.skipif(os.name == "nt", reason="Windows ships a compiler")
def test_without_mono_it_says_what_to_install(minesweep):
    entry(minesweep, "bot/MinesweeperController.cs")
    assert "mono-runtime mono-mcs" in minesweep("run", "-c", "bot", status=2, env=os.environ | {"PATH": ""}).stderr


@needs_mono
def test_an_entry_that_times_out_is_not_told_to_flush(minesweep):
    entry(minesweep, "bot/MinesweeperController.cs", "while (x == 0) {}")
    told = minesweep("run", "bot", "--games", 1, "--move-timeout", 0.3).stderr
    assert "--move-timeout" in told and "flush" not in told


@needs_mono
def test_of_several_entries_in_one_file_the_last_plays(minesweep):
    source = ENTRY.replace("BODY", "x = 3;") + ENTRY.partition("Minesweeper;")[2].replace("Any", "Later").replace(
        "BODY", ""
    )
    minesweep.write("bot/MinesweeperController.cs", source)
    assert outcomes(minesweep.json("run", "bot", "--layouts", easy_suite(minesweep, 1), "--per-game")) == ["won"]


@pytest.mark.skipif(not shutil.which("dotnet"), reason="needs the .NET SDK (conda-forge: dotnet-sdk)")
@pytest.mark.slow
def test_what_todays_sdk_builds_plays_in_the_sandbox(minesweep):
    root = Path(shutil.which("dotnet")).resolve().parent
    compiler = ["dotnet", max(root.glob("sdk/*/Roslyn/bincore/csc.dll")), "-nologo", "-warn:0"]
    packs = {
        "net8": max(root.glob("packs/Microsoft.NETCore.App.Ref/*/ref/net*")).glob("System*.dll"),
        "standard": root.glob("packs/NETStandard.Library.Ref/*/ref/*/netstandard.dll"),
    }
    references = {name: [f"-r:{file}" for file in files] for name, files in packs.items()}
    source, interface = entry(minesweep, "Entry.cs"), ROOT / "minesweep_cli/controllers/hosts/Minesweeper.cs"

    def build(folder, kind, *words):
        (minesweep.folder / folder).mkdir(parents=True, exist_ok=True)
        subprocess.run([*compiler, *references[kind], *words], cwd=minesweep.folder / folder, check=True)

    for kind in packs:
        build(f"all/{kind}", kind, "-t:library", interface)
        build(f"all/{kind}", kind, "-t:library", source, "-r:Minesweeper.dll", "-out:MinesweeperController.dll")
    loop = 'while (System.Console.ReadLine() is {} s) System.Console.WriteLine(s == "go" ? "open 0 0" : "ready");'
    build("all/lines", "net8", minesweep.write("bot.cs", loop), "-out:bot.dll")
    framework = {"framework": {"name": "Microsoft.NETCore.App", "version": "8.0.0"}, "rollForward": "Major"}
    minesweep.write("all/lines/bot.runtimeconfig.json", json.dumps({"runtimeOptions": framework}))
    minesweep.write("all/lines/minesweeper_controller.yaml", "command: dotnet bot.dll")
    entry(minesweep, "all/modern/MinesweeperController.cs", "List<int> columns = [0]; x = columns[^1];")
    done = minesweep("tournament", "all", "--layouts", easy_suite(minesweep, 1), "--load-timeout", 90)
    assert done.stdout.count(" 1/1 ") == 4, done.stderr
