"""A bot that does nothing, for each interface.

Each bot opens the top left cell if that is hidden, and then opens a mine, which ends the game. `MINE` in a source
stands for an expression that gives the cell of a mine, from the board's `cols`.
"""

import subprocess
from pathlib import Path

_NATIVE = """
class Idle:
    def reveal(self, mines):
        if not mines[0][0].is_revealed:
            return False, 0, 0
        cols = mines.cols
        return False, *divmod(MINE, cols)
"""
# The adapter of a CS171 agent opens the top left cell for it.
_UCI = """
from AI import AI
from Action import Action
class MyAI(AI):
    def __init__(self, rows, cols, mines, x, y):
        self.action = Action(AI.Action.UNCOVER, MINE % cols, rows - 1 - MINE // cols)
    def getAction(self, number):
        return self.action
"""
_CS50 = """
class MinesweeperAI:
    def __init__(self, height, width):
        cols = width
        self.choice, self.mine = (0, 0), divmod(MINE, cols)
    def add_knowledge(self, cell, count):
        self.choice = self.mine
    def make_safe_move(self):
        return self.choice
"""
_JAVA = """
public class MyAI extends AI {
    int x, y;
    public MyAI(int rows, int cols, int mines, int startX, int startY) { x = MINE % cols + 1; y = rows - MINE / cols; }
    public Action getAction(int number) { return new Action(Action.ACTION.UNCOVER, x, y); }
}
"""
_CPP_HEADER = """
#include "Agent.hpp"
struct MyAI : Agent { MyAI(int, int, int, int, int); Action getAction(int); };
"""
_CPP = """
#include "MyAI.hpp"
MyAI::MyAI(int rows, int cols, int, int, int) { agentX = MINE % cols; agentY = rows - 1 - MINE / cols; }
Agent::Action MyAI::getAction(int) { return {UNCOVER, agentX, agentY}; }
"""
_CSHARP = """
using System.Collections.Generic;
using Minesweeper;
public class Idle : IControl {
    public void Reveal(out bool useFlag, out int y, out int x, List<List<MinesCellInfo>> mines) {
        int cols = mines[0].Count, cell = mines[0][0].IsRevealed ? MINE : 0;
        useFlag = false; y = cell / cols; x = cell % cols;
    }
}
"""
_NEEDS_THE_SDK = "class Newer { List<int> numbers = [1]; }"  # Mono cannot compile this line.
_LINES = r"""
#include <stdio.h>
int main() {
    char line[100];
    int cols = 1, cell = 0;
    while (fgets(line, sizeof line, stdin)) {
        if (line[0] == 'f') continue;
        if (line[0] == 'c') {
            cell = MINE;
            continue;
        }
        if (line[1] == 'o') {
            printf("open %d %d\n", cell / cols, cell % cols);
        } else {
            sscanf(line, "game %*d %d", &cols);
            cell = 0;
            printf("%s %d\n", "ready", cols);
        }
        fflush(stdout);
    }
}
"""
_FILES = {
    "native": {"minesweeper_controller.py": _NATIVE},
    "uci": {"MyAI.py": _UCI},
    "cs50": {"minesweeper.py": _CS50},
    "lines": {"bot.cpp": _LINES, "minesweeper_controller.yaml": "command: ./bot"},
    "mono": {"MinesweeperController.cs": _CSHARP},
    "dotnet": {"MinesweeperController.cs": _CSHARP + _NEEDS_THE_SDK},
    "java": {"MyAI.java": _JAVA},
    "cpp": {"MyAI.hpp": _CPP_HEADER, "MyAI.cpp": _CPP},
}


def write_idle_bot(folder: Path, name: str, mines: dict[int, int]) -> None:
    """Write the bot of that name into a folder of that name. `mines` holds a mine's cell for each width of board."""
    expression = " + ".join(f"(cols == {cols} ? {cell} : 0)" for cols, cell in mines.items())
    if name in ("native", "uci", "cs50"):
        expression = f"{mines}[cols]"
    (folder / name).mkdir(exist_ok=True)
    for file, source in _FILES[name].items():
        (folder / name / file).write_text(source.replace("MINE", f"({expression})"))
    if name == "lines":
        subprocess.run(["g++", "-O2", "-o", "bot", "bot.cpp"], cwd=folder / name, check=True)
