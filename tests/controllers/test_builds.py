"""Tests the `build` of a manifest, with real compilers."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from helpers import BEST_ISOLATION, WINNER, by_name, commit, easy_suite, linux_only, needs_sandbox, outcomes, sql

pytestmark = [linux_only, pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")]
needs_make = pytest.mark.skipif(not shutil.which("make"), reason="needs make")

# Each of these bots opens the cell (0, COLUMN). In an easy suite, column 0 wins and column 3 is a mine.
IN_C = r"""
#include <stdio.h>
#include <string.h>
int column(void);
int main(void) {
    char line[100];
    while (fgets(line, sizeof line, stdin)) {
        if (!strncmp(line, "minesweep", 9) || !strncmp(line, "game", 4)) puts("ready");
        if (!strcmp(line, "go\n")) printf("open 0 %d\n", column());
        fflush(stdout);
    }
}
"""
IN_JAVA = """
public class Bot {
    public static void main(String[] arguments) {
        for (java.util.Scanner in = new java.util.Scanner(System.in); in.hasNextLine();) {
            String line = in.nextLine();
            if (line.startsWith("minesweep") || line.startsWith("game")) System.out.println("ready");
            if (line.equals("go")) System.out.println("open 0 " + Column.get());
        }
    }
}
"""
IN_RUST = """
fn main() {
    for line in std::io::stdin().lines().map(Result::unwrap) {
        if line.starts_with("minesweep") || line.starts_with("game") { println!("ready"); }
        if line == "go" { println!("open 0 {}", COLUMN); }
    }
}
"""
C_FILES = {"main.c": IN_C, "column.c": "int column(void) { return 0; }\n"}
MAKEFILE = "bot: main.o column.o\n\t$(CC) -Werror -o $@ $^\n"
JAVA_FILES = {"Bot.java": IN_JAVA, "Column.java": "class Column { static int get() { return 0; } }\n"}
RUST_FILES = {"bot.rs": "const COLUMN: usize = 0;" + IN_RUST}


def needing(tool, *values):
    return pytest.param(*values, id=tool, marks=pytest.mark.skipif(not shutil.which(tool), reason=f"needs {tool}"))


def write_bot(shell, build, files=C_FILES, command="./bot", name="bot"):
    for file, text in files.items():
        shell.write(f"{name}/{file}", text)
    return shell.write(f"{name}/minesweeper_controller.yaml", f"build: {build}\ncommand: {command}\n").parent


def play(shell, *options, bot="bot", **keywords):
    return shell("run", bot, "--layouts", easy_suite(shell, 2), "--load-timeout", 90, *options, **keywords)


def wins(shell, *options, bot="bot", **keywords):
    arguments = ("--layouts", easy_suite(shell, 2), "--load-timeout", 90, *(options or BEST_ISOLATION))
    return shell.json("run", bot, *arguments, **keywords)["controllers"][0]["wins"]


def load_error(shell, *options):
    return play(shell, *(options or BEST_ISOLATION), status=2).stderr


@pytest.mark.parametrize("isolation", [BEST_ISOLATION[1], "process"])
@pytest.mark.parametrize(
    ("build", "command", "files"),
    [
        needing("cc", "cc -O2 -o bot *.c", "./bot", C_FILES),
        needing("make", "make -j4", "bot", C_FILES | {"Makefile": MAKEFILE}),
        needing("javac", "javac -d out Bot.java", "java -cp out Bot", JAVA_FILES),
        needing("rustc", "rustc -O bot.rs", "./bot", RUST_FILES),
    ],
)
def test_a_bot_is_built_on_a_copy_and_plays(minesweep, build, command, files, isolation):
    folder = write_bot(minesweep, build, files, command)
    assert wins(minesweep, "--isolation", isolation) == 2
    assert sorted(os.listdir(folder)) == sorted([*files, "minesweeper_controller.yaml"])


def test_a_later_command_runs_what_an_earlier_one_built(minesweep):
    writer = '#include <stdio.h>\nint main(void) { puts("int column(void) { return 0; }"); }'
    build = "['cc -o writer writer.c', './writer > column.c', 'mkdir out && cd out && cc -o bot ../main.c ../column.c']"
    write_bot(minesweep, build, {"main.c": IN_C, "writer.c": writer}, "out/bot")
    assert wins(minesweep) == 2


@pytest.mark.skipif(not (shutil.which("make") and shutil.which("rustc")), reason="needs make and rustc")
def test_a_makefile_finds_a_compiler_that_is_only_on_the_users_path(minesweep):
    write_bot(minesweep, "make", RUST_FILES | {"Makefile": "bot: bot.rs\n\trustc bot.rs\n"})
    assert wins(minesweep) == 2


def test_a_build_is_cached_by_content(minesweep):
    log = minesweep.folder / "builds.log"
    write_bot(minesweep, f"['echo built >> {log}', 'cc -o bot *.c']")
    unconfined = ("--isolation", "process")
    assert wins(minesweep, *unconfined) == 2
    shutil.copytree(minesweep.folder / "bot", minesweep.folder / "twin")
    assert wins(minesweep, *unconfined, bot="twin") == 2
    assert log.read_text() == "built\n"
    minesweep.write("bot/column.c", "int column(void) { return 3; }")
    assert wins(minesweep, *unconfined) == 0
    assert log.read_text() == "built\n" * 2


@pytest.mark.parametrize(
    ("by_hand", "build", "command", "files", "source"),
    [
        needing("make", "make", "make", "./bot", C_FILES | {"Makefile": MAKEFILE}, "column.c"),
        needing("javac", "javac Bot.java", "javac Bot.java", "java Bot", JAVA_FILES, "Column.java"),
    ],
)
def test_what_was_once_built_by_hand_does_not_play_for_newer_sources(minesweep, by_hand, build, command, files, source):
    folder = write_bot(minesweep, build, files | {source: files[source].replace("return 0", "return 3")}, command)
    subprocess.run(by_hand.split(), cwd=folder, check=True, capture_output=True)
    minesweep.write(f"bot/{source}", files[source])
    assert wins(minesweep) == 2


@needs_make
def test_make_generates_a_text_file_again_that_was_once_generated_by_hand(minesweep):
    makefile = (
        "bot: main.c column.c | out\n\tcc -o out/bot $^\ncolumn.c: column.txt\n\tcp -p $< $@\nout:\n\tmkdir out\n"
    )
    files = {"main.c": IN_C, "column.txt": "int column(void) { return 3; }", "Makefile": makefile}
    folder = write_bot(minesweep, "make", files, "out/bot")
    subprocess.run(["make"], cwd=folder, check=True, capture_output=True)
    minesweep.write("bot/column.txt", C_FILES["column.c"])
    assert wins(minesweep) == 2


@pytest.mark.slow
@needs_make
@pytest.mark.skipif(not shutil.which("cmake"), reason="needs CMake")
def test_cmake_builds_a_project_that_was_configured_by_hand(minesweep):
    lists = "cmake_minimum_required(VERSION 3.10)\nproject(bot C)\nadd_executable(bot main.c column.c)\n"
    folder = write_bot(minesweep, "cmake -B out && cmake --build out", C_FILES | {"CMakeLists.txt": lists}, "out/bot")
    subprocess.run(["cmake", "-B", "out"], cwd=folder, check=True, capture_output=True)
    assert wins(minesweep) == 2


def test_a_folder_that_is_marked_as_a_cache_is_not_copied(minesweep):
    files = C_FILES | {"target/CACHEDIR.TAG": "", "target/large": "x" * 33 * 2**20}
    write_bot(minesweep, "test ! -e target && cc -o bot *.c", files)
    assert wins(minesweep, "--out", "r.db", *BEST_ISOLATION) == 2
    minesweep.write("bot/target/new", "This is no change to the bot.")
    assert wins(minesweep, "--out", "r.db", "--resume", *BEST_ISOLATION) == 2
    (minesweep.folder / "bot/target/CACHEDIR.TAG").unlink()
    assert "over the limit of 32 MiB; take some out, such as target/large" in load_error(minesweep)


@pytest.mark.parametrize("isolation", [BEST_ISOLATION[1], "process"])
def test_a_built_bot_reads_its_data_and_what_it_writes_is_not_kept(minesweep, isolation):
    column = """
        #include <stdio.h>
        int column(void) {
            FILE *file = fopen("data/column.txt", "r+");
            int found = fgetc(file) - '0';
            rewind(file), fputc('3', file), fclose(file);
            return found;
        }
        """
    write_bot(minesweep, "cc -o bot *.c", {"main.c": IN_C, "column.c": column, "data/column.txt": "0"})
    assert wins(minesweep, "--isolation", isolation, "--fresh-process") == 2


@pytest.mark.parametrize(
    ("build", "files", "message"),
    [
        needing(
            "cc",
            "cc -Wall -o bot *.c",
            C_FILES | {"error.c": "void f(void) {" + "{ int error; }" * 500 + "}\nint g(void) { return nowhere; }"},
            "does not compile: error.c:2:22: error: ",
        ),
        needing(
            "make", "make", {"main.c": "int main( {", "Makefile": "bot:\n\tcc -Werror main.c\n"}, ": main.c:1:11: error"
        ),
        needing("javac", "javac Bot.java", {"Bot.java": IN_JAVA}, "compile: Bot.java:6: error: cannot find symbol"),
        needing("rustc", "rustc bot.rs", {"bot.rs": IN_RUST}, "compile: error[E0425]: cannot find value `COLUMN`"),
        needing("ld", "cc -o bot main.c", C_FILES, "does not link: `column` is used but never defined"),
        needing("make", "make bot", {"Makefile": "all:\n"}, "No rule to make target 'bot'"),
        needing(
            "make", "make", {"a.c": "!", "Makefile": "V := $(shell absent; true)\nb:\n\tcc a.c\n"}, "a.c:1:1: error"
        ),
        needing("sh", "['true', 'exit 7']", {}, "does not build: `exit 7` exited with status 7"),
        needing("sh", "cc -o other *.c", C_FILES, "cannot run ./bot: `build` did not make it"),
    ],
)
def test_a_failed_build_is_a_load_error_with_the_first_real_message(minesweep, build, files, message):
    write_bot(minesweep, build, files)
    assert message in load_error(minesweep).partition("\n")[0]


def test_a_failed_build_ranks_last_and_is_tried_again_once_mended(minesweep):
    write_bot(minesweep, "cc -o bot *.c", name="all/good")
    write_bot(minesweep, "cc -o bot main.c", name="all/bad")
    command = ("tournament", "all", "--layouts", easy_suite(minesweep, 2), "--out", "r.db", *BEST_ISOLATION)
    rows = by_name(minesweep.json(*command))
    assert rows["good"]["wins"] == 2 and "never defined" in rows["bad"]["error"]
    write_bot(minesweep, "cc -o bot *.c", name="all/bad")
    assert by_name(minesweep.json(*command, "--update"))["bad"]["wins"] == 2


@pytest.mark.parametrize(
    ("build", "is_the_machines_fault"),
    [
        ("bash absentc", False),
        ("make -f absentc", False),
        ("absentc bot.x", True),
        ("make", True),
        ("'true && absentc bot.x'", True),
        ("./absentc bot.x", False),
    ],
)
@needs_make
def test_a_missing_compiler_is_the_machines_fault(minesweep, build, is_the_machines_fault):
    write_bot(minesweep, build, {"Makefile": "bot:\n\tabsentc bot.x\n"}, name="class/ann")
    minesweep(
        "tournament", "class", "champion", "--layouts", easy_suite(minesweep, 1), "--out", "r.db", *BEST_ISOLATION
    )
    [(setup,)] = sql(minesweep.folder / "r.db", "SELECT setup FROM run")
    ann = json.loads(setup)["controllers"][0]
    assert "absentc" in ann["load_error"]
    assert ann.get("lacks_a_tool", False) == is_the_machines_fault


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ("build: make", "yaml:1: there is no command"),
        ("build: make\nfile: bot.py", "yaml:1: build needs a command"),
        ("name: ann\nbuild: make", "there is no command"),
        ("command: ./bot\nbuild: [cc, -o, bot, main.c]", 'yaml:2: "-o" is no command'),
        ("command: ./bot\nbuild: {make: all}", "yaml:2: "),
    ],
)
def test_a_faulty_build_in_a_manifest_is_explained(minesweep, manifest, message):
    minesweep.write("bot/bot.py", "def reveal(mines): ...")
    minesweep.write("bot/minesweeper_controller.yaml", manifest)
    assert message in load_error(minesweep)


def test_two_revisions_are_each_built_from_their_own_sources(minesweep):
    write_bot(minesweep, "cc -o bot *.c", C_FILES | {"column.c": "int column(void) { return 3; }"})
    commit(minesweep.folder)
    write_bot(minesweep, "cc -o bot *.c")
    report = minesweep.json("compare", "bot@HEAD", "bot", "--layouts", easy_suite(minesweep, 12), *BEST_ISOLATION)
    assert report["verdict"] == "better"


def test_a_build_that_hangs_is_stopped(minesweep):
    write_bot(minesweep, "sleep 100 & sleep 100")
    assert "did not compile within 1 s" in load_error(minesweep, "--load-timeout", 1, *BEST_ISOLATION)


@needs_sandbox
@pytest.mark.parametrize("build", ["cat {folder}/easy.yaml", "echo x > {folder}/bot/new", "cat {folder}/bot/../rival"])
def test_a_build_reaches_nothing_outside_its_copy(minesweep, build):
    minesweep.write("rival", "a secret")
    folder = write_bot(minesweep, build.format(folder=minesweep.folder), {})
    told = load_error(minesweep)
    assert "Permission denied" in told and "A build reads only" in told
    assert os.listdir(folder) == ["minesweeper_controller.yaml"]


@needs_sandbox
def test_a_link_that_a_build_makes_leads_to_nothing_outside(minesweep):
    secret = minesweep.write("secret/column.txt", "0")
    secret.chmod(0o600)
    column = """
        #include <stdio.h>
        int column(void) { return !fopen("a", "r") && !fopen("b/column.txt", "r") && fopen("own", "r") ? 0 : 3; }
        """
    links = f"ln -s {secret} a; ln -s {secret.parent} b; ln -s $PWD/main.c own"
    write_bot(minesweep, f"['{links}', 'cc -o bot *.c']", {"main.c": IN_C, "column.c": column})
    assert wins(minesweep) == 2
    assert secret.stat().st_mode & 0o777 == 0o600


@needs_sandbox
def test_a_link_in_the_place_of_a_source_folder_does_not_make_outside_files_the_bots_own(minesweep):
    secret = minesweep.write("secret/column.txt", "0")
    column = '#include <stdio.h>\nint column(void) { return fopen("a", "r") || fopen("d/column.txt", "r") ? 3 : 0; }'
    links = f"rm -r d; ln -s {secret.parent} d; ln -s {secret} a"
    write_bot(minesweep, f"['{links}', 'cc -o bot *.c']", {"main.c": IN_C, "column.c": column, "d/column.txt": ""})
    assert wins(minesweep) == 2


@needs_sandbox
def test_the_rights_of_a_run_reach_the_bot_without_its_secrets_and_never_its_build(minesweep):
    data = minesweep.write("data.txt", "0")
    column = f"""
        #include <stdio.h>
        int column(void) {{ return fopen("{data}", "r") && !fopen("{minesweep.folder}/easy.yaml", "r") ? 0 : 3; }}
        """
    build = f"['test -z \"$KEY\"', 'if cat {data}; then exit 1; fi', 'cc -o bot *.c']"
    write_bot(minesweep, build, {"main.c": IN_C, "column.c": column})
    minesweep.write("rival/minesweeper_controller.py", f"# {minesweep.folder}\n" + WINNER)
    rights = ("--allow-read", minesweep.folder, "--env", "KEY")
    assert wins(minesweep, *rights, env=os.environ | {"KEY": "secret"}) == 2
    minesweep.write("bot/column.c", column.replace("easy.yaml", "rival/minesweeper_controller.py"))
    report = minesweep.json("tournament", "bot", "rival", "--layouts", "easy.yaml", *rights[:2])
    assert by_name(report)["bot"]["wins"] == 2


@needs_sandbox
def test_the_sandbox_never_plays_what_was_built_outside_it(minesweep):
    column = minesweep.write("column.txt", C_FILES["column.c"])
    write_bot(minesweep, f"['cp {column} column.c', 'cc -o bot *.c']", {"main.c": IN_C})
    assert wins(minesweep, "--isolation", "process") == 2
    assert "Permission denied" in load_error(minesweep)


@pytest.mark.slow
@needs_sandbox
@pytest.mark.parametrize(
    ("build", "message"),
    [
        ("for n in $(seq 300); do sleep 60 & done; wait", "its build started over 200 processes"),
        ("for n in $(seq 9); do truncate -s 60M $n; done; sleep 60", "its build wrote over 256 MiB"),
        (
            "for n in 1 2 3; do python -c \"import time; a = b'x' * 10**9; time.sleep(60)\" & done; wait",
            "its build used over 2,048 MiB",
        ),
        ("for n in $(seq 9); do truncate -s 60M $n; done", "its build wrote over 256 MiB"),
    ],
)
def test_a_build_has_limits(minesweep, build, message):
    write_bot(minesweep, build, {})
    assert message in load_error(minesweep)


def test_python_in_a_build_is_our_own(minesweep):
    writer = f"import sys; assert sys.prefix == {sys.prefix!r}; print('int column(void) {{ return 0; }}')"
    write_bot(minesweep, "['python write.py > column.c', 'cc -o bot *.c']", {"main.c": IN_C, "write.py": writer})
    assert wins(minesweep) == 2


def test_a_bot_is_built_again_when_its_compiler_changes(minesweep):
    minesweep.write("bot/minesweeper_controller.yaml", "build: mycc\ncommand: sh bot.sh\n")
    env = os.environ | {"PATH": f"{minesweep.folder / 'tools'}{os.pathsep}{os.environ['PATH']}"}
    played = []
    for column in (0, 3):
        bot = f"while read a b; do case $a in go) echo open 0 {column};; minesweep|game) echo ready;; esac; done"
        minesweep.write("tools/mycc", f"#!/bin/sh\necho '{bot}' > bot.sh\n").chmod(0o755)
        arguments = "run", "bot", "--layouts", easy_suite(minesweep, 1), "--per-game", "--isolation", "process"
        played += outcomes(minesweep.json(*arguments, env=env))
    assert played == ["won", "mine"]
