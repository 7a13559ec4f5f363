"""A class of 200 in mixed languages, a tenth of them broken, from a Canvas download to the grades."""

import io
import json
import os
import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from harness import Figure, minesweep

from minesweep_cli import bundled

STUDENTS = 200
NATIVE = {"minesweeper_controller.py": bundled.controllers()["single_point"].read_text()}
PYTHON = """from AI import AI
from Action import Action
class MyAI(AI):
    def __init__(self, rows, cols, mines, x, y): self.cols, self.n = cols, -1
    def getAction(self, number):
        self.n += 1
        return Action(AI.Action.UNCOVER, self.n % self.cols, self.n // self.cols)
"""
JAVA = """package src;
public class MyAI extends AI {
    int cols, n = -1;
    public MyAI(int rows, int cols, int mines, int x, int y) { this.cols = cols; }
    public Action getAction(int number) { n++; return new Action(Action.ACTION.UNCOVER, n % cols + 1, n / cols + 1); }
}
"""
CPP = {
    "MyAI.hpp": '#include "Agent.hpp"\nstruct MyAI : Agent { MyAI(int, int, int, int, int); Action getAction(int); };',
    "MyAI.cpp": '#include "MyAI.hpp"\nMyAI::MyAI(int, int cols, int, int, int) { colDimension = cols; agentX = -1; }\n'
    "Agent::Action MyAI::getAction(int) { agentX++; return {UNCOVER, agentX % colDimension, agentX / colDimension}; }",
}
SOUND = [NATIVE, {"MyAI.py": PYTHON}, NATIVE, {"MyAI.py": PYTHON}, {"MyAI.java": JAVA}, CPP]
BROKEN = [{"report.txt": "no bot"}, {"MyAI.py": "def ("}, {"MyAI.java": JAVA[:-9]}, {"MyAI.cpp": CPP["MyAI.cpp"]}]


def measure(folder: Path) -> Iterator[Figure]:
    with zipfile.ZipFile(folder / "download.zip", "w") as download:
        for number in range(STUDENTS):
            files = SOUND[number % len(SOUND)] if number % 10 else BROKEN[number // 10 % len(BROKEN)]
            with zipfile.ZipFile(project := io.BytesIO(), "w") as inner:
                for name, text in files.items():  # each is different, so that each is compiled
                    inner.writestr(f"project/src/{name}", text + "\n" * number)
            download.writestr(f"student{number}_{number}_{number}_project.zip", project.getvalue())
    os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
    collected = minesweep("collect", "download.zip", "--into", "class", folder=folder, status=1)
    played = minesweep("tournament", "class", "--games", 100, "--out", "class.db", "--format", "json", folder=folder)
    graded = minesweep("report", "class.db", "--each", "back", "--format", "html", "--hide-boards", folder=folder)
    rows = Counter(row["games"] for row in json.loads(played.report)["controllers"])
    seconds = ", ".join(f"{timing.seconds:.1f} s" for timing in (collected, played, graded))
    measured = f"{seconds}; {rows[100]} play, {rows[0]} come last"
    yield Figure(f"`collect`, `tournament` and `report --each` for {STUDENTS}", measured, "180 and 20", rows[0] == 20)
