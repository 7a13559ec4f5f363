"""Tests how boards in other programs' formats are read, and that damaged or ambiguous ones are refused."""

import random
from pathlib import Path

import pytest

from minesweep_cli.errors import InputError
from minesweep_cli.game.layout import Layout
from minesweep_cli.layouts.reading import read_data

POCKET = Layout(2, 4, (2, 4))
WORLD = "2 4\n4 1\n0 0 1 0\n1 0 0 0\n"


def read(content, name="board"):
    [entry] = read_data(content.encode() if isinstance(content, str) else content, Path(name)).suite.entries
    return entry.source


def as_mbf(layout):
    pairs = (byte for mine in layout.mines for byte in reversed(divmod(mine, layout.cols)))
    return bytes([layout.cols, layout.rows, *len(layout.mines).to_bytes(2), *pairs])


def drawn(layout, mine="*", safe=".", gap="", edge=""):
    return "".join(f"{edge}{gap.join(mine if c == '*' else safe for c in row)}{edge}\n" for row in layout.grid())


def as_world(layout):
    y, x = divmod(layout.start, layout.cols)
    return f"{layout.rows} {layout.cols}\n{x + 1} {layout.rows - y}\n{drawn(layout, '1', '0', ' ')}"


def as_framed(layout):
    rule = f"+{'-' * layout.cols}+\n"
    return rule + drawn(layout, safe=" ", edge="|") + rule


def as_stripped(layout):
    rows = drawn(layout, safe=" ").splitlines()
    return f"{layout.rows} {layout.cols}\n" + "".join(f"{row.rstrip()}\n" for row in rows)


def as_sjtu(layout):
    y, x = divmod(layout.start, layout.cols)
    return f"{layout.rows} {layout.cols}\n{drawn(layout, 'X')}{y} {x}"


WRITERS = {
    "mbf": as_mbf,
    "hex": lambda layout: as_mbf(layout).hex(" "),
    "world": as_world,
    "mine": lambda layout: f"{layout.cols}x{layout.rows}x{len(layout.mines)}\n{drawn(layout, 'M', 'H')}",
    "sized": lambda layout: f"{layout.rows} {layout.cols}\n{drawn(layout)}",
    "framed": as_framed,
    "stripped": as_stripped,
    "plain": drawn,
    "spaced": lambda layout: drawn(layout, gap=" "),
}


def samples(kind, total, sides=(1, 2, 3, 4, 9, 10, 16, 30)):
    chance = random.Random(kind)
    for _ in range(total):
        rows, cols = chance.choice(sides), chance.choice(sides)
        start, *mines = chance.sample(range(rows * cols), chance.randint(1, rows * cols))
        layout = Layout(rows, cols, tuple(sorted(mines)), start if kind == "world" else None)
        content = WRITERS[kind](layout)
        yield layout, content.encode() if isinstance(content, str) else content


@pytest.mark.parametrize("kind", WRITERS)
def test_random_boards_round_trip(kind):
    for layout, data in samples(kind, 400):
        # A stripped grid without mines has only its size line left, and so is refused as cut short.
        if layout.mines or kind != "stripped":
            assert read(data) == layout, data


def test_large_mbf_boards_round_trip_though_their_bytes_are_letters():
    for layout, data in samples("mbf", 15, sides=(35, 58, 97, 255)):
        assert read(data) == read(data.hex()) == layout


@pytest.mark.parametrize("name", ["board.yaml", "board.mbf", "board.mine"])
@pytest.mark.parametrize(
    "content",
    [
        b"\4\2\0\2\0\1\2\0",
        "04 02 00 02 02 00 00 01",
        "0402\n0002\n0200\n0001\n",
        "0x04, 0x02, 0x00, 0x02, 0x02, 0x00, 0x00, 0x01",
        "4x2x2\nH2F1\n?H11\n",
        "4 X 2 X 2\nHHmH\nMHHH",
        "..*.\n*...\n",
        "# the pocket\n\n  ..*.  \n  *... # last row\n\n",
        "12*1\n*211\n",
        "  * \n*   \n",
        "2 4\n  *\n*\n",
        "2 4\n..*.\n*...\n0 0\n",
        ".,.,*,.\n*,.,.,.\n",
        "0010\n1000\n",
        "0 0 1 0\n1 0 0 0\n",
        "+---------+\n| . . * . |\n| * . . . |\n+---------+\n",
        "+-+-+-+-+\n| | |*| |\n+-+-+-+-+\n|*| | | |\n+-+-+-+-+\n",
        "```\n..*.\n*…\n```\n",
        "grid: [..*., '*...']",
    ],
)
def test_content_tells_the_format(content, name):
    assert read(content, name) == POCKET


@pytest.mark.parametrize(("start", "cell"), [("4 1", 7), ("1 2", 0), ("2 1", 5)])
def test_a_world_counts_from_one_at_the_bottom_left(start, cell):
    assert read(WORLD.replace("4 1", start)) == POCKET._replace(start=cell)


@pytest.mark.parametrize("spell", [str, str.lower, lambda text: text.replace("\n", "\r\n") + "\r\n\r\n"])
def test_a_board_of_sjtus_course_has_its_start_below_its_rows(spell):
    for layout, _ in samples("world", 100):
        if layout.mines:
            assert read(spell(as_sjtu(layout))) == layout


@pytest.mark.parametrize("gap", [" ", "", ","])
def test_zeros_and_ones_may_stand_under_columns_and_rows(gap):
    for layout, _ in samples("sized", 100, sides=(2, 3, 4, 9, 16, 30)):
        if layout.rows != layout.cols or gap != " ":  # With spaces, a square board may be a world without its start.
            assert read(f"{layout.cols} {layout.rows}\n{drawn(layout, '1', '0', gap)}") == layout


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("kind", [kind for kind in WRITERS if kind != "mbf"])
def test_text_reads_the_same_however_it_was_saved(kind, encoding):
    for layout, data in samples(kind, 10, sides=(3, 9, 16)):
        for line_end in ("\r\n", "\r"):
            assert read(data.decode().replace("\n", line_end).encode(encoding)) == layout


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\4\2\0\2\0\1\2", "board: .*cut short.* 8 bytes, and there are 7"),
        (b"\4\2\0\1\0\1\2\0", "too long"),
        (b"\4\2\0\1\1\3", "off it at x 1, y 3"),
        (b"\4\2\0\2\1\1\1\1", "two mines at x 1, y 1"),
        ("04 02 00 02\n02 00\n00", ":3: .*cut short"),
        ("04 02 00 02 02 00 00 0", "odd number"),
        ("04 02 00 01\n0g 00", ':2: "g" is not a hex digit'),
        ("1010\n0001\n0100\n", ":1: this reads two ways"),
        ("3 2\n1 1\n0 1\n0 0\n", ":2: this reads two ways"),
        ("4 4\n1 1\n0 0 0 0\n", ":3: .*cut short"),  # Read as hex, this would be a valid board.
        (WORLD.replace("4 1", "1 1"), ":2: the start 1 1 is on a mine, in line 4"),
        (WORLD.replace("4 1", "1 4"), ":2: .*off the board"),
        (WORLD.replace("4 1", "0 1"), ":2: .*from 1 at the bottom left"),
        (WORLD.replace("4 1\n", ""), ":2: .*world without its start"),
        (WORLD.replace("2 4", "4 2"), ":1: .*swap"),
        (WORLD.replace("1 0 0 0", "1 0 2 0"), ':4: "2" is not a cell'),
        ("Problem 7\n\n" + WORLD, ':1: "Problem 7" is no part of the board'),
        ("2 3\nX..\n...\n", ":3: .*add the start below"),
        ("2 3\nX..\n...\n0 0", ":4: the start 0 0 is on a mine, in line 2"),
        ("2 3\nX..\n...\n2 1", ":4: .*off the board"),
        ("2 3\nX..\n...\n1 1 0\n0 0 1", ":4: .*a list of moves"),
        ("2 3\nX..\n..\n1 1", ":3: this row has 2 cells"),
        ("3 3\nX..\n...\n1 1", ":3: .*cut short"),
        ("3 3\n0 0 1\n0 0 0\n1 0 0\n", ":2: .*world without its start.*--board-format grid"),
        (WORLD + WORLD, ":5: "),
        ("1001 4\n1 1\n", ":1: .*limit of 1000"),
        ("4x2x3\nHHMH\nMHHH\n", ":1: .*3 mines, but the rows show 2"),
        ("2x4x2\nHHMH\nMHHH\n", ":1: .*width, then height"),
        ("4x2\nHHMH\nMHHH\n", ":1: .*WIDTHxHEIGHTxMINES"),
        ("..*.\nx...\n", ':2: "x" is a mine in some grids'),
        ("..*.\n#...\n", ':2: "#" is not a cell'),
        ("..*.\n*...\n..", ":3: this row has 2 cells"),
        ("2 4\n..*.\n*..", ":3: this row has 3 cells"),
        ("  *\n*\n", ":2: .*the width is lost"),
        ("1*1 \n111 \n", "cells or a margin"),
        ("..*\n*..\n\n.*.\n", ":3: a blank line"),
        ("..1\n.12\n", "clues but no mine"),
        ("+--+\n|*.|\n", ":2: .*no bottom"),
        ("**\n**\n", "every cell is a mine"),
        pytest.param("." * 1001, "limit of 1000", id="wide"),
        pytest.param(".*\n" * 1001, ":1001: .*limit of 1000", id="high"),
        ("Dear reader\n", "this is no layout"),
        ("", "empty"),
        ("layouts:\n  - grid: [\n", "not valid YAML"),
    ],
)
def test_refusals_name_the_cause(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize("text", ["[", "grid |\n  ..*\n  *..\n", "..*\n*..\nstart: [0, 0]\n", "- ..*\n- ...\n"])
def test_broken_yaml_keeps_its_yaml_error(text):
    with pytest.raises(InputError, match=r"not valid YAML|the file holds"):
        read(text, "a.yaml")


@pytest.mark.parametrize("kind", ["mbf", "hex", "world", "mine", "sized"])
def test_a_board_that_gives_its_size_is_refused_wherever_it_is_cut(kind):
    for _, data in samples(kind, 8, sides=(3, 4, 9)):
        whole = data if kind == "mbf" else data.rstrip()
        for end in range(2, len(whole)):
            with pytest.raises(InputError):
                read(data[:end])


def is_read_or_refused(data):
    try:
        board = read(data)
    except InputError as error:
        return str(error).startswith("board:")
    safe = set(range(board.rows * board.cols)) - set(board.mines)
    return len(safe) == board.rows * board.cols - len(board.mines) > 0 and board.start in {None, *safe}


@pytest.mark.parametrize("alphabet", [bytes(range(256)), bytes(range(6)), b"012 \n", b"*. 1\n\n|+-,#\t", b"12x\nHM f0"])
def test_arbitrary_bytes_give_a_board_or_an_error(alphabet):
    chance = random.Random(alphabet)
    for _ in range(2000):
        data = bytes(chance.choices(alphabet, k=chance.randrange(chance.choice((6, 14, 60)))))
        assert is_read_or_refused(data), data


@pytest.mark.parametrize("kind", WRITERS)
def test_mutated_files_give_a_board_or_an_error(kind):
    chance = random.Random(1)
    for _, data in samples(kind, 1000, sides=(1, 2, 3, 5)):
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(data) + 1)
            patch = chance.choice((chance.randbytes(1), data[at // 2 : at], b"", b"\n", b" ", b"9" * 20, b"-", b"|"))
            data = data[:at] + patch + data[at + chance.randrange(4) :]
        assert is_read_or_refused(data), data
