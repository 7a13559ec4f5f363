"""Agents for the course CS171 play unedited in Java and C++. These tests use real compilers."""

import json
import shutil
import subprocess
import zipfile

import pytest
from helpers import BEST_ISOLATION, by_name, outcomes, sql

needs_compilers = pytest.mark.skipif(not (shutil.which("javac") and shutil.which("g++")), reason="needs a JDK and g++")
pytestmark = needs_compilers
# Each board has one mine at the top left, and its start at the bottom right. The board's width tells these agents how
# to play: to win, to leave early, to open the mine, to move off the board, to waste moves, or to crash.
CPP = """
#include "MyAI.hpp"
#include "steps.h"
#include <iostream>
static int noise = (std::cout << "ready" << std::endl, 0);
int no_return() {}
MyAI::MyAI(int rows, int cols, int mines, int x, int y) : Agent() {
    no_return();
    if (rows == 2 && mines == 1 && x == cols - 1 && y == 0) todo = steps(cols);
}
Agent::Action MyAI::getAction(int number) {
    std::cout << "action 0 0 0" << std::endl;
    if (todo.empty()) return {LEAVE, -1, -1};
    Action next = todo.front();
    todo.erase(todo.begin());
    return next;
}
"""
HPP = """
#include "Agent.hpp"
#include <vector>
class MyAI : public Agent {
public:
    MyAI(int, int, int, int, int);
    Action getAction(int number) override;
    std::vector<Action> todo;
};
"""
STEPS = """
#include "steps.h"
std::vector<Agent::Action> steps(int cols) {
    std::vector<Agent::Action> all;
    for (int x = 0; x < cols && cols != 4; x++)
        for (int y = 0; y < 2; y++)
            if (x || !y) all.push_back({Agent::UNCOVER, x, y});
    if (cols == 5) all.push_back({Agent::UNCOVER, 0, 1});
    if (cols == 6) all.insert(all.begin(), {Agent::UNCOVER, 9, 9});
    if (cols == 7) all.insert(all.begin(), 40, {Agent::FLAG, 0, 0});
    if (cols == 8) throw 1;
    return all;
}
"""
JAVA = """
package src;
import java.util.*;
import src.Action.ACTION;
public class MyAI extends AI {
    Deque<Action> todo = new ArrayDeque<>();
    public MyAI(int rows, int cols, int mines, int x, int y) {
        if (rows == 2 && mines == 1 && x == cols && y == 1) Steps.fill(todo, cols);
    }
    public Action getAction(int number) {
        System.out.println("action 0 0 0");
        return todo.isEmpty() ? new Action(ACTION.LEAVE) : todo.poll();
    }
}
"""
JAVA_STEPS = """
package src;
import src.Action.ACTION;
class Steps {
    static void fill(java.util.Deque<Action> all, int cols) {
        for (int x = 1; x <= cols && cols != 4; x++)
            for (int y = 1; y <= 2; y++)
                if (x > 1 || y == 1) all.add(new Action(ACTION.UNCOVER, x, y));
        if (cols == 5) all.add(new Action(ACTION.UNCOVER, 1, 2));
        if (cols == 6) all.addFirst(new Action(ACTION.UNCOVER, 0, 0));
        for (int n = 0; n < 40 && cols == 7; n++) all.addFirst(new Action(ACTION.FLAG, 1, 1));
        if (cols == 8) throw new IllegalStateException("no");
    }
}
"""


@pytest.fixture
def suite(minesweep):
    grids = "".join(
        f"  - {{start: [1, {cols - 1}], grid: ['*{'.' * (cols - 1)}', '{'.' * cols}']}}\n" for cols in range(3, 9)
    )
    return minesweep.write("s.yaml", "layouts:\n" + grids)


def test_each_language_gets_the_outcomes_of_its_own_shell(minesweep, suite):
    files = {
        "cpp/MyAI.cpp": CPP,
        "cpp/MyAI.hpp": HPP,
        "cpp/steps.h": '#include "Agent.hpp"\n#include <vector>\nstd::vector<Agent::Action> steps(int);',
        "cpp/steps.cpp": STEPS,
        "cpp/Main.cpp": "the shell's",
        "cpp/MyAI_first_try.cpp": CPP,
        "java/MyAI.java": JAVA,
        "java/Helpers.java": JAVA_STEPS,
        "java/World.java": "the shell's",
    }
    for name, text in files.items():
        minesweep.write(f"all/{name}", text)
    options = ("--layouts", suite, "--load-timeout", 90, "--out", "r.db", *BEST_ISOLATION)
    done = minesweep("tournament", "all", *options, "--per-game", "--format", "json")
    games = json.loads(done.stdout)["games"]
    assert [game["outcome"] for game in games[:6]] == ["won", "resigned", "mine", "bad_move", "stalled", "crash"], (
        done.stderr
    )
    assert [game["outcome"] for game in games[6:]] == ["won", "resigned", "won", "bad_move", "won", "crash"], (
        done.stderr
    )
    assert "IllegalStateException: no" in done.stderr
    assert "Helpers.java" in minesweep("report", "r.db", "--controller", "java").stdout
    hidden = minesweep("report", "r.db", "--controller", "java", "--hide-boards").stdout
    assert 'IllegalStateException\n    File "Helpers.java", line 11' in hidden


def test_a_compile_error_is_a_load_error_and_a_compiler_cannot_read_the_suite(minesweep, suite):
    secret = minesweep.write("secret.yaml", "// grid: ['*.']")
    minesweep.write("all/spy/MyAI.hpp", HPP)
    minesweep.write(
        "all/spy/MyAI.cpp",
        f'#include "MyAI.hpp"\n#include "{secret}"\nMyAI::MyAI(int, int, int, int, int) {{}}\n'
        "Agent::Action MyAI::getAction(int) { int x = 0; return {UNCOVER, x, x}; }",
    )
    minesweep.write("all/typo/MyAI.java", "package src; public class MyAI extends AI { nonsense }")
    command = ("tournament", "all", "--layouts", suite, "--games", 1, "--load-timeout", 90)
    rows = by_name(minesweep.json(*command, "--isolation", "process"))
    assert (
        rows["spy"]["games"] == 1
        and "does not compile: " in rows["typo"]["error"]
        and "MyAI.java:1" in rows["typo"]["error"]
    )
    if "sandbox" in BEST_ISOLATION:
        assert "Permission denied" in by_name(minesweep.json(*command))["spy"]["error"]


def test_a_missing_compiler_is_named(minesweep):
    for file, advice in (("MyAI.java", "default-jdk-headless"), ("MyAI.cpp", "apt install g++")):
        assert advice in minesweep("run", minesweep.write(f"bot/{file}", ""), status=2, env={"PATH": ""}).stderr


def test_a_java_agent_is_compiled_and_run_with_its_jars(minesweep, suite):
    library = minesweep.write("Two.java", "package lib; public class Two { public static int get() { return 2; } }")
    old_steps = minesweep.write("Steps.java", "package src; class Steps {}")
    subprocess.run(["javac", "-d", "classes", library, old_steps], cwd=minesweep.folder, check=True)
    minesweep.write("download/ann/src/MyAI.java", JAVA.replace("rows == 2", "rows == lib.Two.get()"))
    minesweep.write("download/ann/src/Steps.java", JAVA_STEPS)
    jars = minesweep.write("download/ann/jars/broken.jar", "no jar").parent
    with zipfile.ZipFile(jars / "two 1.0.jar", "w") as jar:
        for name in ("lib/Two.class", "src/Steps.class"):
            # The class of Steps looks newer than its source, which must be compiled all the same.
            jar.writestr(zipfile.ZipInfo(name, (2099, 1, 1, 0, 0, 0)), (jars / "../../../classes" / name).read_bytes())
    minesweep("collect", "download", "--into", "class")
    report = minesweep.json("run", "class/ann", "--layouts", suite, "--games", 1, "--load-timeout", 90, *BEST_ISOLATION)
    assert by_name(report)["ann"]["wins"] == 1


def write_cpp_agent(shell, code, members=""):
    """Write an agent with this C++ code, which must define `getAction`."""
    shell.write("bot/MyAI.hpp", HPP.replace("std::vector<Action> todo;", members))
    shell.write("bot/MyAI.cpp", '#include "MyAI.hpp"\nMyAI::MyAI(int, int, int, int, int) {}\n' + code)


def test_a_cpp_agents_memory_and_files_are_freed_after_each_game(minesweep):
    code = """
        #include <cstdio>
        #include <cstdlib>
        Agent::Action MyAI::getAction(int) {
            for (int n = 0; n < 20; n++) if (!std::fopen("/dev/null", "r")) std::abort();
            return {LEAVE, 0, 0};
        }
        """
    write_cpp_agent(minesweep, code, "std::vector<char> table = std::vector<char>(20 << 20); ~MyAI() { throw 1; }")
    options = ("--layouts", "beginner", "--games", 60, "--jobs", 1, "--memory", "128MiB", "--load-timeout", 90)
    done = minesweep("run", "bot", *options, "--per-game", "--format", "json", *BEST_ISOLATION)
    assert set(outcomes(json.loads(done.stdout))) == {"resigned"}
    assert "plays differently" not in done.stderr


def test_a_cpp_agents_crash_is_named(minesweep, suite):
    code = """
        int deeper(int n) { return deeper(n + 1) + 1; }
        int wide() { volatile char all[64 << 20]; all[0] = 1; return all[0]; }
        Agent::Action MyAI::getAction(int) {
            if (cols == 3) deeper(0);
            if (cols == 4) wide();
            if (cols == 5) *(volatile int *)nullptr = 1;
            if (cols == 6) std::vector<int>().at(1);
            if (cols == 7) std::vector<char>(1ull << 40).size();
            throw 1;
        }
        """
    write_cpp_agent(minesweep, code, "int cols;")
    source = minesweep.folder / "bot/MyAI.cpp"
    source.write_text(
        source.read_text().replace("(int, int, int, int, int) {}", "(int, int c, int, int, int) : cols(c) {}")
    )
    options = ("--layouts", suite, "--load-timeout", 90, "--out", "r.db", *BEST_ISOLATION)
    minesweep("run", "bot", *options)
    details = [detail for (detail,) in sql(minesweep.folder / "r.db", "SELECT detail FROM games ORDER BY position")]
    assert details[0].startswith("the stack overflowed") and details[1].startswith("the stack overflowed")
    assert "SIGSEGV" in details[2] and "stack" not in details[2]
    assert details[3].startswith("std::out_of_range: vector")
    assert "--memory" in details[4]
    assert "exception" in details[5]
    hidden = minesweep("report", "r.db", "--controller", "bot", "--hide-boards").stdout
    assert "the stack overflowed" in hidden and "std::out_of_range" in hidden and "vector" not in hidden


@pytest.mark.parametrize(
    ("code", "named"),
    [
        (
            "int rows_left(int); Agent::Action MyAI::getAction(int) { return {LEAVE, rows_left(0), 0}; }",
            "`rows_left(int)`",
        ),
        ("", "a virtual function of `MyAI`"),
    ],
)
def test_a_function_that_was_never_written_is_named(minesweep, code, named):
    write_cpp_agent(minesweep, code)
    told = minesweep("run", "bot", "--load-timeout", 90, *BEST_ISOLATION, status=2).stderr
    assert f"does not link: {named} is used but never defined" in told.partition("\n")[0]


def test_any_programs_segmentation_fault_mentions_the_stack(minesweep):
    minesweep.write("bot/bot.cpp", "int deeper(int n) { return deeper(n + 1) + 1; }\nint main() { return deeper(0); }")
    minesweep.write("bot/minesweeper_controller.yaml", "build: g++ -o bot bot.cpp\ncommand: ./bot")
    told = minesweep("run", "bot", "--load-timeout", 90, *BEST_ISOLATION, status=2).stderr
    assert "SIGSEGV" in told and "stack overflowed" in told
