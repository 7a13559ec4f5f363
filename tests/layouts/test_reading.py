"""Tests that a YAML layout file reads the same however it was typed or saved, and that a wrong one is refused."""

import subprocess
import sys
import time
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.generate import Generator
from minesweep_cli.layouts.reading import read_text
from minesweep_cli.layouts.writing import suite_yaml
from minesweep_cli.parsing import yaml_tree
from minesweep_cli.parsing.decoding import decode, to_text
from minesweep_cli.parsing.yaml_quoting import yaml_text
from minesweep_cli.parsing.yaml_values import Reader

POCKET = Layout(2, 4, (2, 4))
FINALS = """\
# Café rules
name: finale é
layouts:
  - name: pocket
    start: [0, 0]
    grid: |
      ..*.
      *...
  - mines: [[4, 4], [0, 3]]
  - generate: {count: 2, mines: 12, seed: 7}
    first_click: opening
  - name: open
    generate: {count: 2}
    start: [4, 4]
"""


@pytest.fixture(autouse=True, scope="module", params=["libyaml", "pure"])
def either_parser(request):
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "pure":
            patch.delattr(yaml, "CBaseLoader", raising=False)
        yield


def read(text):
    return read_text(text, Path("finals.yaml")).suite


def sources(text):
    return [entry.source for entry in read(text).entries]


def refusal(text):
    with pytest.raises(InputError) as caught:
        read(text)
    return str(caught.value)


def test_every_kind_of_entry():
    assert read(FINALS).name == "finale é"
    assert [name for name, _ in read(FINALS).layouts()] == ["pocket", "2", "3", "4", "open-1", "open-2"]
    assert sources(FINALS) == [
        POCKET._replace(start=0),
        Layout(9, 9, (3, 40)),
        Generator(9, 9, 12, 7, None, "opening"),
        Generator(9, 9, 10, 0, 40),
    ]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize(
    "encoding",
    ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be", "cp1252"],
)
def test_any_encoding_and_line_end(encoding, line_end):
    assert decode((FINALS + "\x1a").replace("\n", line_end).encode(encoding), "f") == FINALS


@pytest.mark.parametrize("mark", ["", "\ufeff"], ids=["unmarked", "marked"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("text", ["..*\n*..\n", "name: café\nmines: []\n", "name: 지뢰찾기 결승전\nmines: []\n"])
def test_short_files_read_in_every_unicode_encoding_of_the_docs(text, encoding, mark):
    data = (mark + text).encode(encoding)
    assert decode(data, "f") == to_text(data) == text


@pytest.mark.parametrize("ending", [b"", b"\x1a", b"\x1a\r\n"])
def test_other_files_read_as_windows_1252(ending):
    assert decode("name: “Zoë” – café\r\n".encode("cp1252") + ending, "f") == "name: “Zoë” – café\n"


@pytest.mark.parametrize("encoding", ["cp949", "shift_jis", "gbk"])
def test_a_comment_in_another_code_page_does_not_spoil_the_board(encoding):
    assert decode("# 地雷、\n..*\n".encode(encoding), "f").endswith("\n..*\n")


@pytest.mark.parametrize("data", [b"", b"\0", bytes(range(256)), b"\xff\xfea", b"\xff\xfe\0\xd8a\0", b"\x81\x8d"])
def test_to_text_takes_any_bytes(data):
    assert isinstance(to_text(data), str)


def test_a_bundled_suite_is_read_without_chardet():
    script = "import sys; from minesweep_cli.layouts.finding import find_suites; find_suites('standard')"
    subprocess.run([sys.executable, "-c", script + "; assert 'chardet' not in sys.modules"], check=True)


@pytest.mark.parametrize("data", [b"a: 1\n" * 9 + b"b\0c\n", "a: 1\n".encode("utf-16")[:-1]])
def test_what_is_not_text_is_refused(data):
    with pytest.raises(InputError, match="save it as UTF-8"):
        decode(data, "f")


@pytest.mark.parametrize(
    "text",
    [
        "GRID: |\n  ..*.  \n\n  *...  # a corner",
        "grid: |\n  . . * .\n  *\t.\t.\t.",
        "grid: |\n  ..x.\n  X...",
        "grid: |\n  0,0,1,0\n  1,0,0,0",
        "grid: |\n  ..*.\n  *…",
        "grid: >\n  ..*.\n  *...\n",
        "grid: >-\n  . . * .\n  * . . .\nname: after",
        "grid:\n  0 0 1 0\n  1 0 0 0",
        "grid: &board ..*.\n  *...",
        'grid: ". . * .\n  * . . ."',
        'grid: "..*.\\n*...\\n"',
        "grid: ..*. *...",
        "grid: [0010, 1000]",
        "grid:\n- ..*.\n- '*...'",
        "grid: [[0, 0, 1, 0], [1, 0, 0, 0]]",
        "```yaml\ngrid: |\n\xa0\xa0..*.\n\xa0\xa0*...\n```\n",
        "---\nRows: 02\nCols: '4.0'\nmines: [[1, 0], [0, 2]]\n---\n",
        "rows: 2\ncols: 4\nmines: [{x: 2, y: 0}, {Row: 1, Col: 0}]",
        "rows: 2\ncols: 4\nmines: [(0, 2), (1, 0)]",
        "rows: 2\ncols: 4\nmines:\n- 0,2\n- 1 0",
        "rows: 7\nfirst-click: Safe\nlayouts:\n- grid: [..*., '*...']",
        "x-size: &size {rows: 2, cols: 9}\nlayouts:\n- {<<: *size, cols: 4, mines: [[0, 2], [1, 0]]}",
        yaml.dump({"rows": 2, "cols": 4, "mines": [(0, 2), (1, 0)]}),
        yaml.dump({"grid": ". . * .\n* . . .\n"}, width=5),
    ],
)
def test_spellings_of_one_board(text):
    assert sources(text) == [POCKET]


@pytest.mark.parametrize("name", ["no", "0010", "1e3", "2024-01-02", "null", "1:30"])
def test_yaml_retypes_no_name(name):
    assert [name for name, _ in read(f"name: {name}\nmines: []").layouts()] == [name]


def test_a_single_layout_takes_the_name_of_its_file():
    assert list(read("mines: []").layouts()) == [("finals", Layout(9, 9, ()))]
    assert [name for name, _ in read("generate: {count: 2}").layouts()] == ["finals-1", "finals-2"]


def test_a_layout_overrides_the_suite():
    items = "- generate: {}\n- {generate: {}, first_click: any}\n- {generate: {}, start: [0, 1], cols: 8}\n"
    items += "- mines: []\n- {mines: [], start: null}"
    with_start = [(source.start, source.first_click) for source in sources(f"start: [1, 1]\nlayouts:\n{items}")]
    assert with_start == [(10, "safe"), (None, "any"), (1, "safe"), (10, "any"), (None, "any")]
    opening = [(source.start, source.first_click) for source in sources(f"first_click: opening\nlayouts:\n{items}")]
    assert opening == [(None, "opening"), (None, "any"), (1, "safe"), (None, "any"), (None, "any")]


def test_a_ragged_grid_is_refused_at_its_row():
    text = "layouts:\n- name: pocket\n  grid: |\n    ........\n\n    .........\n    .........\n"
    assert refusal(text) == 'finals.yaml:4: layout "pocket": row 1 has 8 cells, the others have 9'


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("# nothing\n", 1, "empty"),
        ("name: a", 1, "no layouts"),
        ("layouts: []", 1, "empty"),
        ("- mines: []", 1, 'under "layouts:"'),
        ("layouts:\n- name: a", 2, "no board"),
        ("grid: |\n", 1, "the grid is empty"),
        ("grid: >\n  ...\n\n  ...\n  ..", 5, "row 3 has 2 cells"),
        ("grid:\n- ...\n- ...\n- ..", 4, "row 3 has 2 cells"),
        ("grid:\n- 000\n  010", 2, "several rows"),
        ("grid: |\n  ...\n  .?.", 3, '"?"'),
        ("grid: |\n  . . #\n  . . #", 2, '"#"'),
        ("grid: |\n  *1\n  11", 2, "a mine or a count"),
        ("grid: |\n  1,,0", 2, "empty cell"),
        ("grid: |\n  **", 1, "safe cell"),
        ("grid:\n- ...\n- *..", 3, "in quotes"),
        ("grid:\n- ...\n- *00", 3, "in quotes"),
        ("grid: ..\nrows: 2", 2, "the grid has 1 row"),
        ("grid: ..\nmines: []", 2, "keep one"),
        pytest.param("grid: " + "." * 1001, 1, "limit of 1000", id="wide"),
        pytest.param("grid: |\n" + "  .\n" * 1001, 1002, "limit of 1000", id="tall"),
        ("mines: []\nrows: 1001", 2, "from 1 to 1,000"),
        ("mines: []\nrows: 1.000", 2, '"1.000"'),
        ("mines: 10", 1, "generate: {mines: 10}"),
        ("mines: [0, 3]", 1, "a pair"),
        ("mines: [{y: 0, row: 3}]", 1, "a pair"),
        ("mines: [[0, 1.5]]", 1, "whole numbers"),
        ("mines:\n- [0, 0]\n- [0, 9]", 3, "[0, 9] is off the 9×9 board"),
        ("mines: [[-1, 0]]", 1, "off the"),
        ("mines:\n- [0, 1]\n- {y: 0, x: 1}", 3, "listed twice (first on line 2)"),
        ("mines: [[0, 1]]\nstart: [0, 1]", 2, "on a mine"),
        ("start: [4, 4]\nlayouts:\n- grid: ..", 1, "layout 1: start [4, 4] is off the 1×2 board"),
        ("mines: []\nfirst_click: safe", 2, "never move"),
        ("generate: {}\nstart: [0, 0]\nfirst_click: any", 3, "exclude each other"),
        ("generate: {}\nfirst_click: no", 2, "safe, opening, any"),
        ("generate: {mines: 81}\nfirst_click: any", 1, "at most 80 mines"),
        ("generate: {mines: 73}\nstart: [4, 4]", 1, "at most 72 mines"),
        ("generate: {count: 0}", 1, "count must be"),
        ("layouts:\n- generate: {count: 100_000_000}\n- mines: []", 3, "limit of 100,000,000"),
        ("mines: []\ncolumns: 3", 2, 'did you mean "cols"?'),
        ("generate: {count:5}", 1, "space after the colon"),
        ("rows: 3\nmines: []\nROWS: 3", 3, "repeated (first on line 1)"),
        ("mines: []\nlayouts: []", 1, "belongs to one layout"),
        ("layouts:\n- {name: a, mines: []}\n- {name: a, mines: []}", 3, '"a" is used twice'),
        ("layouts:\n- {name: 70, mines: []}\n- generate: {count: 99999999}", 3, '"70" is used twice'),
        ("layouts:\n- {name: a, generate: {count: 5}}\n- {name: a-5, mines: []}", 3, '"a-5" is used twice'),
        ("layouts:\n\t- mines: []", 2, "not tabs"),
        ("name: a\nmines: [[0, 1]\nrows: 3\n", 2, "close the bracket"),
        ("name: 'a\nmines: []\n", 1, "close the quote"),
        ("mines: []\n# \x07", 2, "U+0007"),
        ("mines: []\n---\nmines: []", 3, "second document"),
        ("mines: !!python/object:os.system []", 1, "the tag"),
        ("mines: &a [*a]", 1, "no finished anchor"),
        ("<<: 3", 1, "takes a mapping"),
    ],
)
def test_refusals_give_line_and_cause(text, line, cause):
    message = refusal(text)
    assert message.startswith(f"finals.yaml:{line}: ")
    assert cause in message


def test_names_that_only_look_alike_are_kept():
    text = "layouts:\n- {name: a, generate: {count: 2}}\n"
    text += "".join(f"- {{name: {name}, mines: []}}\n" for name in ("a", "a-3", "a-01", "1"))
    assert [name for name, _ in read(text).layouts()] == ["a-1", "a-2", "a", "a-3", "a-01", "1"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(30)), "aliases"),
        ("a: &a " + "." * 100_000 + "\nb: [" + "*a," * 1000 + "]", "aliases"),
        ("[" * 1_000_000, "nested"),
        ("- " * 500_000, "nested"),
    ],
    ids=["alias bomb", "long aliases", "brackets", "dashes"],
)
def test_bombs_are_refused_at_once(text, cause):
    began = time.process_time()
    assert cause in refusal(text)
    assert time.process_time() - began < 2


def test_the_number_of_values_is_bounded(monkeypatch):
    monkeypatch.setattr(yaml_tree, "MAX_NODES", 10)
    assert "over 10 values" in refusal(FINALS)


def test_booleans():
    *words, wrong = yaml_tree.parse("[Yes, off, TRUE, maybe]", "f").items
    assert [Reader("f").boolean(word, "fast") for word in words] == [True, False, True]
    with pytest.raises(InputError, match='f:1: fast must be true or false, not "maybe"'):
        Reader("f").boolean(wrong, "fast")


@st.composite
def layouts(draw):
    rows, cols = draw(st.integers(1, 5)), draw(st.integers(1, 5))
    safe, *others = draw(st.permutations(range(rows * cols)))
    mines = others[: draw(st.integers(0, len(others)))]
    return Layout(rows, cols, tuple(sorted(mines)), draw(st.sampled_from([None, safe])))


NAMES = st.text(min_size=1).filter(str.strip) | st.sampled_from(["No", "007", "~", "a: b", "*a", "a\xa0\x85"])


@given(NAMES, st.dictionaries(NAMES, layouts(), min_size=1, max_size=3))
def test_what_is_written_reads_back(name, boards):
    text = "".join(suite_yaml(boards.items(), name, comments=[name]))
    suite = read(decode(text.encode(), "f"))
    assert (suite.name, dict(suite.layouts())) == (name, boards)
    plain = yaml.safe_load(text)
    assert [plain["name"], *(item["name"] for item in plain["layouts"])] == [name, *boards]


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("pocket-2", "pocket-2"),
        ("No", '"No"'),
        ('김 "Zoë"', r'"김 \"Zoë\""'),
        ("a\u202eb\xa0\n", r'"a\u202Eb\_\n"'),
        ("caf\udce9", '"caf\ufffd"'),
        ("a b " * 50, f'"{"a b " * 50}"'),
    ],
)
def test_a_name_is_written_legibly_and_on_one_line(name, written):
    assert yaml_text(name) == written


SCRAPS = st.text(max_size=3) | st.sampled_from([*"[]{}*&!|>'\"\n\t#:-,", "<<: ", "&a ", "*a", '"\\UFFFFFFFF"'])


@given(st.lists(st.tuples(st.integers(0, len(FINALS)), st.integers(0, 9), SCRAPS), max_size=3), st.binary())
def test_any_file_gives_a_suite_or_a_message(edits, noise):
    text = FINALS
    for at, length, scrap in edits:
        text = text[:at] + scrap + text[at + length :]
    for data in (text.encode(), noise):
        try:
            suite = read(decode(data, "finals.yaml"))
        except InputError as error:
            assert str(error).startswith("finals.yaml:")
        else:
            assert suite.total > 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("padding", [1, 4, 500])
def test_a_file_that_is_padded_with_zeros_reads_without_them(encoding, padding):
    text = "name: café\ngrid: ['..*']\n"
    assert decode((text + "\0" * padding).encode(encoding), "padded.yaml") == text
