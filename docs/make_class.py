"""Writes the made-up class of docs/contest.md into the working folder: `python docs/make_class.py [STUDENTS]`.

The files are Canvas's download `submissions.zip`, its later download `late.zip`, and its gradebook `canvas.csv`. The
students write CS171 agents in Python, Java and C++ in turn. Each agent knows the two rules that need one clue, and
gives up after its own number of guesses.
"""

import io
import sys
import zipfile
from pathlib import Path

PYTHON = """\
# STUDENT
from AI import AI
from Action import Action

class MyAI(AI):
    def __init__(self, rows, cols, mines, x, y):
        self.hidden = {(i, j) for i in range(cols) for j in range(rows)}
        self.mines, self.clues, self.last, self.guesses = set(), {}, (x, y), GUESSES

    def getAction(self, number):
        self.hidden.discard(self.last)
        self.clues[self.last] = number
        self.last = self.safe_cell() or self.safe_cell()
        if not self.last and self.hidden and self.guesses:
            self.last, self.guesses = min(self.hidden), self.guesses - 1
        return Action(AI.Action.UNCOVER, *self.last) if self.last else Action(AI.Action.LEAVE)

    def safe_cell(self):
        for (x, y), clue in reversed(self.clues.items()):
            around = {(x + i, y + j) for i in (-1, 0, 1) for j in (-1, 0, 1)}
            hidden, left = around & self.hidden, clue - len(around & self.mines)
            if hidden and not left:
                return min(hidden)
            if len(hidden) == left:
                self.mines |= hidden
                self.hidden -= hidden
"""
# Java and C++ share this method. A cell of `board` holds its clue, or -1 if it is hidden, or -2 if it is a mine.
NEXT_CELL = """\
    int nextCell() {
        for (int pass = 0; pass < 2; pass++) for (int cell = 0; cell < rows * cols; cell++) {
            int hidden = 0, left = board[cell], found = -1;
            for (int other = 0; other < rows * cols && board[cell] >= 0; other++) if (touches(cell, other)) {
                if (board[other] == -1) { hidden++; found = other; }
                if (board[other] == -2) left--;
            }
            if (hidden > 0 && left == 0) return found;
            for (int other = 0; other < rows * cols && hidden > 0 && hidden == left; other++)
                if (touches(cell, other) && board[other] == -1) board[other] = -2;
        }
        for (int cell = 0; cell < rows * cols; cell++) if (board[cell] == -1 && guesses-- > 0) return cell;
        return -1;
    }
    BOOL touches(int one, int other) {
        int across = one % cols - other % cols, down = one / cols - other / cols;
        return across * across <= 1 && down * down <= 1;
    }
"""
JAVA = f"""\
// STUDENT
package src;

public class MyAI extends AI {{
    int rows, cols, last, guesses = GUESSES;
    int[] board = new int[900];
    public MyAI(int r, int c, int mines, int x, int y) {{
        rows = r; cols = c; last = (y - 1) * c + x - 1;
        java.util.Arrays.fill(board, -1);
    }}
    public Action getAction(int number) {{
        board[last] = number;
        last = nextCell();
        if (last < 0) return new Action(Action.ACTION.LEAVE);
        return new Action(Action.ACTION.UNCOVER, last % cols + 1, last / cols + 1);
    }}
{NEXT_CELL.replace("BOOL", "boolean")}}}
"""
CPP_HEADER = f"""\
// STUDENT
#include "Agent.hpp"

class MyAI : public Agent {{
public:
    int rows, cols, last, guesses = GUESSES, board[900];
    MyAI(int r, int c, int mines, int x, int y) : rows(r), cols(c), last(y * c + x) {{
        for (int& cell : board) cell = -1;
    }}
    Action getAction(int number) override;
{NEXT_CELL.replace("BOOL", "bool")}}};
"""
CPP = """\
#include "MyAI.hpp"

Agent::Action MyAI::getAction(int number) {
    board[last] = number;
    last = nextCell();
    if (last < 0) return {LEAVE, 0, 0};
    return {UNCOVER, last % cols, last / cols};
}
"""
PROJECTS = (
    {"Minesweeper_Python/src/MyAI.py": PYTHON},
    {"Minesweeper_Java/src/MyAI.java": JAVA},
    {"Minesweeper_Cpp/src/MyAI.hpp": CPP_HEADER, "Minesweeper_Cpp/src/MyAI.cpp": CPP},
)
# These three students are, in turn, absent until the later download, wrong in syntax, and wrong in what they upload.
ABSENT, SYNTAX_ERROR, ONLY_AN_ESSAY = 2, 3, 4


def name_of(student: int) -> str:
    return f"student{student:03}"


def project(student: int, mistake: str = "") -> bytes:
    """Return the zip that a student hands in. `mistake` is added to the end of each source file."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for path, source in PROJECTS[student % 3].items():
            own = source.replace("STUDENT", name_of(student)).replace("GUESSES", str(student % 7))
            archive.writestr(path, own + mistake)
    return data.getvalue()


def write_download(path: str, files: dict[str, bytes]) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)


def main(size: int) -> None:
    students = range(1, size + 1)
    uploads = {}
    for student in students:
        start = f"{name_of(student)}_{5000 + student}_{900_000 + student}"
        if student == ONLY_AN_ESSAY:
            uploads[student] = (f"{start}_report.pdf", b"%PDF")
        elif student != ABSENT:
            uploads[student] = (f"{start}_project.zip", project(student, "def (" if student == SYNTAX_ERROR else ""))
    write_download("submissions.zip", dict(uploads.values()))

    for student in (ABSENT, SYNTAX_ERROR):
        name = f"{name_of(student)}_LATE_{5000 + student}_{910_000 + student}_project_v2.zip"
        uploads[student] = (name, project(student))
    write_download("late.zip", dict(uploads.values()))

    rows = ["Student,ID,Section,Quiz (70),Minesweeper (71)", "    Points Possible,,,10.00,100.00"]
    rows += [f"{name_of(student)},{5000 + student},A,9.00," for student in students]
    Path("canvas.csv").write_text("\n".join(rows) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
