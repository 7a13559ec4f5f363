"""Bots for SJTU's `client.h` play unedited. These tests use a real compiler."""

import json
import random
import shutil
import subprocess
import zipfile
from contextlib import closing

import pytest
from helpers import BEST_ISOLATION, by_name, outcomes, sql

from minesweep_cli.analysis.blunders import Blunder, as_layouts
from minesweep_cli.analysis.gambles import Gamble
from minesweep_cli.analysis.losses import Explanation
from minesweep_cli.results.store import Store

pytestmark = pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")
OPTIONS = ("--load-timeout", 90, *BEST_ISOLATION)

TOP = """
#ifndef CLIENT_H
#define CLIENT_H
#include <iostream>
#include <cstdlib>
extern int rows, columns;
char seen[30][30];
int link, pause, dup, dup2, close, alarm;  // The system's headers declare functions of these names.
void ReadMap() {
    for (int r = 0; r < rows; r++) for (int c = 0; c < columns; c++) std::cin >> seen[r][c];
}
#define CELLS(r, c) for (int r = 0; r < rows; r++) for (int c = 0; c < columns; c++)
#define AROUND(y, x) CELLS(y, x) if (std::abs(y - r) < 2 && std::abs(x - c) < 2)
"""
TOP_2024 = (
    TOP
    + """
extern int total_mines;
void Execute(int r, int c, int type);
void InitGame() { int r, c; std::cin >> r >> c; Execute(r, c, 0); }
"""
)
# This bot marks and opens by single clues. Where that fails, it guesses: in turn a mark, and a cell to open.
BOT_2024 = (
    TOP_2024
    + """
void Decide() {
    int all_hidden = 0, all_marks = 0;
    CELLS(r, c) all_hidden += seen[r][c] == '?', all_marks += seen[r][c] == '@';
    CELLS(r, c) {
        int hidden = 0, marks = 0;
        AROUND(y, x) hidden += seen[y][x] == '?', marks += seen[y][x] == '@';
        if (hidden && seen[r][c] == '0' + marks) return Execute(r, c, 2);
        if (hidden && seen[r][c] == '0' + marks + hidden) AROUND(y, x) if (seen[y][x] == '?') return Execute(y, x, 1);
    }
    CELLS(r, c) if (seen[r][c] == '?') return Execute(r, c, all_marks < total_mines && all_hidden % 2);
}
#endif
"""
)
# This bot never leaves Decide, never resets its globals, and has a global that the course's later years define.
BOT_2023 = (
    TOP
    + """
// A later year has void Execute(int r, int c, int type);
void Execute(int row, int column);
#ifndef __OPTIMIZE__
#error The course optimised in this year.
#endif
bool is_mine[30][30];
double total_mines;
void InitGame() { int r, c; std::cin >> r >> c; Execute(r, c); }
bool step() {
    CELLS(r, c) {
        int hidden = 0, mines = 0;
        AROUND(y, x) hidden += seen[y][x] == '?' && !is_mine[y][x], mines += is_mine[y][x];
        if (!hidden) continue;
        if (seen[r][c] == '0' + mines) AROUND(y, x) if (!is_mine[y][x]) Execute(y, x);
        if (seen[r][c] == '0' + mines + hidden) AROUND(y, x) is_mine[y][x] = seen[y][x] == '?';
        if (seen[r][c] == '0' + mines || seen[r][c] == '0' + mines + hidden) return true;
    }
    CELLS(r, c) if (seen[r][c] == '?' && !is_mine[r][c]) return Execute(r, c), true;
    return false;
}
void Decide() { while (true) try { step(); } catch (...) {} }
#endif
"""
)
SKELETON = TOP_2024 + "void Decide() {\n  // TODO (student): Implement me!\n}\n#endif\n"
# This program plays one board file by the course's rules, and prints the outcome.
SHELL = r"""
#include <sstream>
#include <string>
#include <vector>
#include "client.h"
int rows, columns;
std::vector<std::string> truth, shown;
void end(const char *outcome) { std::cout << outcome, std::exit(0); }
void visit(int r, int c) {
    if (shown[r][c] != '?') return;
    if (truth[r][c] == 'X') end("mine");
    shown[r][c] = '0';
    AROUND(y, x) shown[r][c] += truth[y][x] == 'X';
    if (shown[r][c] == '0') AROUND(y, x) visit(y, x);
}
void Execute(int r, int c, int type) {
    int marks = 0;
    AROUND(y, x) marks += shown[y][x] == '@';
    if (type == 0) visit(r, c);
    if (type == 1 && shown[r][c] == '?') truth[r][c] == 'X' ? void(shown[r][c] = '@') : end("wrong_flags");
    if (type == 2 && shown[r][c] == '0' + marks) AROUND(y, x) visit(y, x);
    int left = 0;
    CELLS(y, x) left += truth[y][x] == '.' && shown[y][x] == '?';
    if (!left) end("won");
    std::stringstream map;
    for (auto &row : shown) map << row << "\n";
    std::streambuf *before = std::cin.rdbuf(map.rdbuf());
    ReadMap();
    std::cin.rdbuf(before);
}
void Execute(int r, int c) { Execute(r, c, 0); }
#ifdef HAS_TOTAL
int total_mines;
#endif
int main() {
    std::cin >> rows >> columns;
    truth.resize(rows), shown.assign(rows, std::string(columns, '?'));
    for (auto &row : truth) std::cin >> row;
    CELLS(r, c) total_mines += truth[r][c] == 'X';
    InitGame();
    while (true) Decide();
}
"""


def write_boards(shell, count):
    """Write board files of the course, with 7 rows, 10 columns and 8 mines. Return their paths."""
    chance = random.Random(1)
    files = []
    for number in range(count):
        start, *mines = chance.sample(range(70), 9)
        rows = ["".join("X" if 10 * y + x in mines else "." for x in range(10)) for y in range(7)]
        files.append(shell.write(f"boards/adv{number}.in", "\n".join(["7 10", *rows, f"{start // 10} {start % 10}"])))
    return files


@pytest.mark.parametrize(
    ("bot", "options", "expected"),
    [(BOT_2024, ["-DHAS_TOTAL"], {"won", "mine", "wrong_flags"}), (BOT_2023, ["-O2"], {"won", "mine"})],
    ids=["2024", "2023"],
)
def test_a_bot_gets_the_outcomes_of_its_own_host(minesweep, bot, options, expected):
    home = minesweep.write("ann/src/include/client.h", bot).parent
    minesweep.write("ann/src/include/server.h", "This is the answer to another task.")
    minesweep.write("ann/src/client.h", bot.replace("Execute(y, x", "Execute(0, 0"))
    shell = minesweep.write("shell.cpp", SHELL)
    subprocess.run(["g++", "-w", *options, "-I", home, "-o", shell.with_suffix(""), shell], check=True)
    theirs = []
    for board in write_boards(minesweep, 80):
        done = subprocess.run([shell.with_suffix("")], input=board.read_text(), capture_output=True, text=True)
        theirs.append(done.stdout)
    done = minesweep("run", "ann", "--layouts", "boards", "--jobs", 1, "--per-game", "--format", "json", *OPTIONS)
    assert outcomes(json.loads(done.stdout)) == theirs
    assert set(theirs) == expected
    assert list(by_name(json.loads(done.stdout))) == ["ann"]
    assert "passed over src/client.h" in done.stderr and "plays differently" not in done.stderr


def test_the_courses_rules_hold(minesweep):
    decide = """
        void Decide() {
            if (columns == 3) Execute(0, 0, 1), Execute(0, 0, 0), Execute(1, 0, 0);  // A marked cell cannot be opened.
            if (columns == 4) Execute(0, 0, 1), Execute(1, 0, 1), Execute(1, 0, 0);  // Marking every mine does not win.
            if (columns == 5) Execute(0, 0, 1);
            if (columns == 6) Execute(0, 1, 2), Execute(0, 0, 2), Execute(0, 0, 1), Execute(0, 1, 2);
            if (columns == 9) Execute(0, 0, 3);
            if (columns == 10) Decide();
            if (columns == 30) for (int n = 0; n < 600; n++) Execute(0, 6, 0), Execute(-1, 99, 1);
            if (columns == 30) Execute(1, 0, 0);
        }
        #endif
        """
    minesweep.write("bot/Client.h", TOP_2024 + decide)
    for cols in (3, 4, 5, 6, 8, 9, 10, 30):
        minesweep.write(f"boards/{cols}.in", f"2 {cols}\nX{'.' * (cols - 1)}\n{'.' * cols}\n0 {cols - 1}")
    minesweep("run", "bot", "--layouts", "boards", "--out", "r.db", *OPTIONS)
    assert sql(minesweep.folder / "r.db", "SELECT cols, outcome, moves FROM games ORDER BY position") == [
        (3, "won", 2),
        (4, "wrong_flags", 2),
        (5, "stalled", 1),
        (6, "won", 2),
        (8, "stalled", 0),
        (9, "bad_move", 0),
        (10, "crash", 0),
        (30, "won", 1),
    ]
    minesweep("explain", "r.db")


def test_a_class_is_collected_and_ranked(minesweep):
    with zipfile.ZipFile(minesweep.folder / "download.zip", "w") as download:
        download.writestr("ann_501_9001_client.h", BOT_2024.replace("\n", "\r\n"))
        download.writestr("ann_501_9002_server.h", "int rows, columns;")
        download.writestr("bob_502_9003_client-1.h", ("// 扫雷\n" + BOT_2023).encode("gbk"))
        download.writestr("cat_503_9004_client.h", SKELETON)
        download.writestr("dan_504_9005_client.h", "// This header is a chat program's.\nvoid Connect();")
    collected = minesweep.json("collect", "download.zip", "--into", "class", status=1)
    people = {row["name"]: row for row in collected["submissions"]}
    assert [people[name]["interface"] for name in ("ann", "bob", "cat", "dan")] == ["sjtu", "sjtu", "sjtu", None]
    assert "skeleton" in people["cat"]["problem"]
    rows = by_name(minesweep.json("tournament", "class", "--layouts", "beginner", "--games", 40, *OPTIONS))
    assert rows["ann"]["wins"] > 5 and rows["bob"]["wins"] > 5
    assert rows["cat"]["error"] and rows["dan"]["error"]


def test_a_guessed_mark_is_knowledge_to_the_solver(minesweep):
    """Two cells are left, and one is a mine. A bot that marks one and survives knows that the other is safe."""
    minesweep.write("bot/client.h", TOP_2024 + "void Decide() { Execute(0, 0, 1); Execute(1, 0, 0); }\n#endif")
    minesweep.write("boards/1.in", "2 3\nX..\n...\n0 2")
    minesweep.write("boards/2.in", "2 3\n...\nX..\n0 2")
    report = minesweep.json("run", "bot", "--layouts", "boards", "--per-game", "--out", "r.db", *OPTIONS)
    assert outcomes(report) == ["won", "wrong_flags"]
    replay = minesweep.json("replay", "r.db", "--layout", "1")
    assert [move["risk"] for move in replay["moves"]] == [0.5, 0]
    drawn = minesweep("replay", "r.db", "--layout", "1", "--move", 2, "--probabilities").stdout
    assert "50" not in drawn
    assert "a flag was on a safe cell" in minesweep("explain", "r.db").stdout
    minesweep("report", "r.db", "--format", "html")


def test_a_blunder_that_rests_on_a_guessed_mark_gives_no_layout(minesweep):
    """After its first mark, the bot could have known that (1, 0) is safe. Without that mark, nothing is safe."""
    decide = "void Decide() { Execute(0, 0, 1); Execute(0, 4, 0); }\n#endif"
    minesweep.write("bot/client.h", TOP_2024 + decide)
    minesweep.write("1.in", "2 5\nX...X\n.....\n0 2")
    minesweep("run", "bot", "--layouts", "1.in", "--out", "r.db", *OPTIONS)
    with closing(Store.open(minesweep.folder / "r.db")) as store:
        blunders = [each for each in Explanation(store, 0).findings() if isinstance(each, Blunder)]
    assert len(blunders) == 1 and as_layouts(blunders, name_controllers=False) == ([], 0)


def test_a_wrong_mark_that_was_a_blunder_is_fatal(minesweep):
    minesweep.write("bot/client.h", TOP_2024 + "void Decide() { Execute(0, 2, 1); }\n#endif")
    minesweep.write("1.in", "1 4\nX...\n0 1")
    minesweep("run", "bot", "--layouts", "1.in", "--out", "r.db", *OPTIONS)
    [explained] = minesweep.json("explain", "r.db")["controllers"]
    assert (explained["survived_blunders"], explained["mines_hit"]) == (0, 0)
    assert explained["causes"] == {"blunder": 1}
    row = next(line for line in minesweep("explain", "r.db").stdout.splitlines() if line.startswith("bot "))
    assert row.split()[1:7] == ["1", "1", "1", "0", "0", "0"]  # The games, the losses, and their four causes.


def test_globals_that_do_not_fit_in_memory_get_a_hint(minesweep):
    minesweep.write("bot/client.h", "char table[500 << 20];" + BOT_2024)
    assert "--memory" in minesweep("run", "bot", "--memory", "200MiB", *OPTIONS, status=2).stderr


def test_rand_is_seeded_for_each_game(minesweep):
    minesweep.write("bot/client.h", TOP_2024 + "void Decide() { Execute(rand() % rows, rand() % columns, 0); }\n#endif")
    minesweep.write("1.in", "9 9\n.X.......\n" + "XXXXXXXX.\n" * 8 + "0 0")
    for file in ("a.db", "b.db"):
        minesweep("run", "bot", "--layouts", "1.in", "--repeat", 5, "--out", file, *OPTIONS)
    first, second = (sql(minesweep.folder / file, "SELECT played FROM games") for file in ("a.db", "b.db"))
    assert first == second and len(set(first)) > 1


def test_luck_is_taken_out_without_bias(minesweep):
    """If surviving a guessed mark were not knowledge, the safe clicks that follow it would count as luck."""
    minesweep.write("bot/client.h", BOT_2024)
    minesweep.write("s.yaml", "rows: 3\ncols: 4\nlayouts:\n  - generate: {count: 3000, mines: 4, seed: 1}")
    minesweep("run", "bot", "--layouts", "s.yaml", "--out", "r.db", *OPTIONS)
    with closing(Store.open(minesweep.folder / "r.db")) as store:
        games = [Gamble.of(record) for record in store.games(0)]
    risks = [risk for game in games for risk in game.risks]
    deviation = sum(risk * (1 - risk) for risk in risks) ** 0.5
    assert abs(sum(game.died for game in games) - sum(risks)) < 3 * deviation
