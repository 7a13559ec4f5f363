import csv
import io
import json

import pytest
from helpers import WINNER, easy_suite

FORMATS = ("table", "json", "csv", "markdown", "junit", "html", "gradescope")
TELLS = """
def think(mines):
    print('PRIVATE')
    raise ValueError('PRI' + 'VATE')
def reveal(mines):
    return think(mines)
"""


@pytest.fixture
def graded(minesweep):
    for name, source in {"annika": WINNER, "bobby": TELLS, "cyrus": "def ("}.items():
        minesweep.bot(f"class/{name}", source)
    minesweep.write("hidden/dense.yaml", "generate: {count: 2, seed: 987654321987654321}")
    suites = ("--layouts", easy_suite(minesweep, 3), "--layouts", "hidden/dense.yaml", "--seed", 123456789123456789)
    minesweep("tournament", "class", *suites, "--out", "r.db", "--move-timeout", 5)
    return minesweep


@pytest.mark.parametrize("format_name", FORMATS)
def test_each_persons_report_has_their_faults_and_nothing_of_the_others_or_the_boards(graded, format_name):
    done = graded("report", "r.db", "--controller", "bobby", "--format", format_name)
    assert "in think" in done.stdout and "ValueError: PRIVATE" in done.stdout and not done.stderr
    assert "annika" not in done.stdout and "cyrus" not in done.stdout
    graded(
        "report",
        "r.db",
        "--each",
        "back",
        "--format",
        format_name,
        "--hide-boards",
        *["--per-game"] * (format_name != "csv"),
    )
    pages = {file.stem: file.read_text(encoding="utf-8") for file in (graded.folder / "back").iterdir()}
    assert (
        sorted(pages) == ["annika", "bobby", "cyrus"]
        and "in think" in pages["bobby"]
        and "SyntaxError" in pages["cyrus"]
    )
    for secret in ("PRIVATE", "123456789123", "dense.yaml", graded.folder.name, "class/", '"mines"'):
        assert secret not in "".join(pages.values())


def test_a_row_for_each_controller_and_suite_and_a_test_for_each_suite(graded):
    rows = list(csv.DictReader(io.StringIO(graded("report", "r.db", "--format", "csv", "--per-suite").stdout)))
    assert [(row["name"], row["suite"], row["games"]) for row in rows][::2] == [
        ("annika", "easy", "3"),
        ("bobby", "easy", "3"),
        ("cyrus", "easy", "0"),
    ]
    assert [row["wins"] for row in rows] == ["3", "0", "0", "0", "0", "0"]
    for name, scores in (("annika", [3, 0]), ("cyrus", [0, 0])):
        result = json.loads(graded("report", "r.db", "-c", name, "--format", "gradescope").stdout)
        assert [(test["score"], test["max_score"]) for test in result["tests"]] == list(
            zip(scores, [3, 2], strict=True)
        )
        assert result["score"] == sum(scores)
    assert "--controller" in graded("report", "r.db", "--format", "gradescope", status=2).stderr
    assert graded.json("report", "r.db", "-c", "bobby")["controllers"][0]["rank"] == 2
