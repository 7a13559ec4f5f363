"""Tests `minesweep explain --against`, which splits a controller's gap to a reference bot by kind of guess."""

import os
import shlex
import shutil
import signal
import subprocess
import sys

import pytest
from conftest import Shell
from helpers import DATA, WINNER, by_name, descendants, easy_suite, is_running, linux_only, sql, wait_for

from minesweep_cli.game.packing import opening
from minesweep_cli.game.record import GameId
from minesweep_cli.game.rules import Game
from minesweep_cli.layouts.generate import Generator
from minesweep_cli.results.migration import layout_from_its_game

KINDS = {"first_click", "blunder", "same_risk", "more_risk", "less_risk", "endgame", "fault"}
FLAG_ALL = "[(True, y, x) for y in range(mines.rows) for x in range(mines.cols)]"
NARROW = os.environ | {"COLUMNS": "80"}
HABITS = (DATA / "habits/minesweeper_controller.py").read_text(encoding="utf-8")


def against(shell, file, name, *options, reference="champion"):
    return by_name(shell.json("explain", file, "-c", name, "--against", reference, *options))[name]["against"]


def parts_of(found):
    """Return the parts that have any guesses, by their kind, after checking that all the parts add up."""
    assert {part["kind"] for part in found["parts"]} == KINDS
    assert sum(part["gap"] for part in found["parts"]) == pytest.approx(found["gap"], abs=1e-9)
    for each in (found, *found["parts"]):
        assert each["gap_ci"][0] <= each["gap"] <= each["gap_ci"][1]
    assert all(part["gap"] == 0 for part in found["parts"] if not part["guesses"])
    return {part["kind"]: part for part in found["parts"] if part["guesses"]}


def compared(shell, file, name, *options):
    report = shell.json("compare", file, file, "--controller", name, "--controller", "champion", *options)
    return pytest.approx([report["difference"], *report["difference_ci"]], abs=1e-5)


def played(shell, suite, *moves):
    """Store a game of a bot that makes these moves, and return its gap to the champion."""
    shell.write("s.yaml", suite)
    shell.bot("bot", f"moves = iter({list(moves)})\ndef reveal(mines):\n    return next(moves)\n")
    shell("run", "bot", "--layouts", "s.yaml", "--out", "s.db", "--overwrite")
    return against(shell, "s.db", "bot")


@pytest.fixture(scope="module")
def field(tmp_path_factory):
    """Return a shell beside a results file of several bots on beginner boards."""
    shell = Shell(tmp_path_factory.mktemp("field"))
    shell.bot("bot", HABITS)
    habits = [f"bot:habit={habit}" for habit in ("none", "centre", "risky", "flags")]
    shell("tournament", "champion", "exact", *habits, "--layouts", "beginner", "--games", 800, "--out", "r.db")
    return shell


@pytest.mark.parametrize(
    ("name", "kind", "points"),
    [
        ("exact", "same_risk", 1.1),
        ("bot:habit=centre", "first_click", 5.3),
        ("bot:habit=risky", "more_risk", 12),
        ("bot:habit=flags", "fault", 34),
    ],
)
def test_a_habit_is_found_and_the_gap_is_that_of_compare(field, name, kind, points):
    found = against(field, "r.db", name)
    part = parts_of(found)[kind]
    assert found["parts"][0] == part and part["gap"] > 0.8 * found["gap"]
    assert 0 < part["gap_ci"][0] < points / 100 < part["gap_ci"][1]
    assert [found["gap"], *found["gap_ci"]] == compared(field, "r.db", name, "--adjust-luck")
    assert (found["adjusted"], found["layouts"], found["example"]["kind"]) == (True, 800, kind)


@pytest.mark.parametrize(
    ("name", "reference"), [("champion", "champion"), ("bot:habit=none", "champion"), ("exact", "exact")]
)
def test_against_itself_every_part_is_exactly_0_in_whatever_order_safe_cells_are_opened(field, name, reference):
    found = against(field, "r.db", name, reference=reference)
    assert (found["gap"], parts_of(found), found["example"]) == (0, {}, None)


def test_the_screen_leads_with_what_to_try_and_draws_both_choices(field):
    lines = field("explain", "r.db", "-c", "exact", "--against", "champion", "-j", 1, env=NARROW).stdout.splitlines()
    assert max(map(len, lines)) <= 80
    lead = " ".join(lines[: lines.index("")])
    assert "behind champion. It loses most by its choice among equally safe cells" in lead and ". Try " in lead
    assert "0  1 ? A ? ? ? ? ? B" in lines
    assert "B is just as safe, and more often proves another cell safe. That is worth 2." in " ".join(lines)
    replayed = field.json(*shlex.split(lines[-1])[1:])
    assert replayed["position"][0] == "1????????" and replayed["moves"][0]["cell"] == [0, 2]


def test_a_bot_that_is_ahead_is_told_so(field):
    shown = " ".join(field("explain", "r.db", "-c", "champion", "--against", "exact").stdout.split())
    assert "points ahead of exact" in shown and ": try " not in shown


def test_the_example_is_chosen_by_its_expected_cost_and_not_by_how_its_game_ended(minesweep):
    """Either end of a row is as good as the other, but the bot loses there twice. The middle is worse, but it wins."""
    suite = """
    layouts:
      - {name: end, opened: [[0, 0]], grid: ['.*...*']}
      - {name: end_again, opened: [[0, 0]], grid: ['.*...*']}
      - {name: middle, opened: [[0, 0]], grid: ['.*..*']}
    """
    minesweep.write("s.yaml", suite)
    minesweep.bot("bot", "def reveal(mines):\n    return [(False, 0, x) for x in (5, 3, 2)]")
    minesweep("run", "bot", "--layouts", "s.yaml", "--out", "r.db")
    example = against(minesweep, "r.db", "bot")["example"]
    assert example["layout"] == "middle" and example["gap_ci"][0] > 0


@pytest.mark.parametrize(
    ("suite", "moves", "kind", "gap"),
    [
        ("start: [0, 1]\ngrid: ['*....']", [(0, 0, 0)], "blunder", 1),
        ("start: [2, 1]\ngrid: ['*.*', '...', '...']", [(0, 0, 0)], "blunder", 1),
        ("start: [0, 1]\ngrid: ['..*']", [(0, 0, 2)], "endgame", 1),
        ("start: [0, 1]\ngrid: ['*..']", [(0, 0, 2)], "endgame", -1),
        ("start: [0, 1]\ngrid: ['..*']", [(1, 0, 0)], "fault", 1),
        ("start: [0, 1]\ngrid: ['*..']", [(1, 0, 0)], "fault", -1),
        ("start: [0, 1]\ngrid: ['*..']", [], "fault", 0),
        ("grid: ['...*']", [(0, 0, 3)], "first_click", 1),
    ],
    ids=["guess", "proven mine", "lost toss", "won toss", "wrong flag", "lucky flag", "crash", "first click"],
)
def test_on_written_layouts_the_gap_is_in_plain_wins(minesweep, suite, moves, kind, gap):
    found = played(minesweep, suite, *moves)
    assert {kind: (part["gap"], part["guesses"]) for kind, part in parts_of(found).items()} == {kind: (gap, 1)}
    assert not found["adjusted"]


def test_repeats_and_copies_give_each_board_the_same_weight_in_every_part(minesweep):
    """Of four different boards, the bot loses one by a blunder, and wins a toss that the champion loses."""
    suite = """
    layouts:
      - {start: [0, 1], grid: ['*....']}
      - {start: [0, 1], grid: ['*....']}
      - {start: [0, 1], grid: ['..*..']}
      - {start: [0, 1], grid: ['*..']}
      - {start: [0, 1], grid: ['...*']}
    """
    minesweep.write("s.yaml", suite)
    minesweep.bot("bot", "def reveal(mines):\n    return [(False, 0, 2), (False, 0, 0)]")
    minesweep("run", "bot", "--layouts", "s.yaml", "--repeat", 2, "--out", "r.db")
    parts = parts_of(against(minesweep, "r.db", "bot"))
    assert {kind: part["gap"] for kind, part in parts.items()} == {"blunder": 1 / 4, "endgame": -1 / 4}


def test_a_win_by_proven_flags_is_no_departure(minesweep):
    assert parts_of(played(minesweep, "start: [2, 1]\ngrid: ['*.*', '...', '...']", (1, 0, 0), (1, 0, 2))) == {}
    shown = minesweep("explain", "s.db", "--against", "champion").stdout
    assert "never chose otherwise" in shown and "Luck cannot be taken out" in shown


def test_a_flag_that_gives_up_the_safe_first_click_is_charged_to_the_first_click(minesweep):
    moves = "[(True, 8, 8), (False, 0, 0)] + [(True, y, x) for y in range(9) for x in range(9)]"
    minesweep.bot("bot", f"def reveal(mines):\n    return {moves}")
    minesweep("tournament", "bot", "champion", "--layouts", "beginner", "--games", 300, "--out", "r.db")
    found = against(minesweep, "r.db", "bot")
    part = parts_of(found)["first_click"]
    assert part["guesses"] == 300 and part["gap"] == pytest.approx(10 / 81 * 0.917, abs=0.03)
    assert [found["gap"], *found["gap_ci"]] == compared(minesweep, "r.db", "bot", "--adjust-luck")


def test_the_gap_is_that_of_compare_with_suites_repeats_copies_and_updates(minesweep):
    generate = "{generate: {rows: 6, cols: 6, mines: 6, count: 30, seed: 5}, first_click: opening}"
    minesweep.write("twice.yaml", f"layouts: [{generate}, {generate}]")
    bots = ("tournament", "single_point", "champion", "--out", "r.db", "--update")
    minesweep(*bots, "--layouts", "beginner", "--games", 20, "--repeat", 2, "--seed", "random")
    minesweep(*bots, "--layouts", "beginner", "--layouts", "twice.yaml", "--games", 60)
    sql(minesweep.folder / "r.db", "DELETE FROM games WHERE position = 7 AND repeat = 2")
    found = against(minesweep, "r.db", "single_point")
    assert {"first_click", "blunder"} <= parts_of(found).keys()
    expected = compared(minesweep, "r.db", "single_point", "--adjust-luck", "--allow-incomplete")
    assert [found["gap"], *found["gap_ci"]] == expected


def test_one_layout_is_measured_alone(field):
    found = against(field, "r.db", "bot:habit=centre", "--layout", "#5", reference="champion:effort=high")
    assert (found["layouts"], found["reference"]) == (1, "champion:effort=high")
    assert parts_of(found)["first_click"]["guesses"] == 1 and not found["adjusted"]


@pytest.mark.parametrize("layout", ["3", "57"], ids=["won", "lost"])
def test_on_one_layout_the_screen_leads_with_the_expected_cost_and_not_with_the_outcome(field, layout):
    shown = " ".join(
        field("explain", "r.db", "-c", "exact", "--layout", layout, "--against", "champion").stdout.split()
    )
    assert shown.startswith("On this layout, the costliest guess of exact is move 2 (same_risk), which costs 2.")
    assert "with luck taken out" not in shown and "out of a single layout" in shown


def test_among_positions_that_never_repeat_the_example_is_not_the_worst_one(minesweep):
    """Each board has a safe cell. The bot risks 50% on two boards, and opens a proven mine on the third."""
    suite = """
    layouts:
      - {name: toss, start: [0, 1], grid: ['*....']}
      - {name: other_toss, start: [0, 1], grid: ['*.....']}
      - {name: proven_mine, start: [2, 1], grid: ['*.*', '...', '...']}
    """
    minesweep.write("s.yaml", suite)
    minesweep.bot("bot", WINNER)
    minesweep("run", "bot", "--layouts", "s.yaml", "--out", "r.db")
    assert against(minesweep, "r.db", "bot")["example"]["own"]["risk"] == 0.5


def test_no_advice_is_given_where_nothing_shows_that_it_would_help(minesweep):
    minesweep.bot("bot", HABITS.replace("(False, 4, 4)", "(False, 8, 8)"))
    minesweep("run", "bot:habit=centre", "--layouts", "beginner", "--games", 60, "--seed", 1, "--out", "r.db")
    shown = " ".join(minesweep("explain", "r.db", "--against", "champion").stdout.split())
    assert "but that may be chance. Play more games." in shown and "Sampled games do not show" in shown


@pytest.mark.parametrize(("move", "advice"), [(FLAG_ALL, "guess a flag"), ("1 / 0", "mending the fault")])
def test_the_advice_on_games_without_a_mine_fits_how_most_of_them_ended(minesweep, move, advice):
    other = FLAG_ALL if move == "1 / 0" else "1 / 0"
    minesweep.bot("bot", f"def reveal(mines):\n    return ({other}) if mines.rows == 1 else ({move})")
    minesweep("run", "bot", "--layouts", easy_suite(minesweep, 12, row="......*"), "--out", "r.db")
    assert advice in " ".join(minesweep("explain", "r.db", "--against", "champion").stdout.split())


def test_a_page_of_secret_boards_has_no_example_unless_asked(minesweep):
    minesweep.bot("bot", "def reveal(mines):\n    raise ValueError('PRIVATE')")
    minesweep(
        "tournament", "bot", "random_pick", "--layouts", "beginner", "--games", 20, "--seed", "random", "--out", "r.db"
    )
    command = ("explain", "r.db", "--against", "exact")
    page = minesweep(*command, "--format", "html")
    assert "--show-boards" in page.stderr
    for hidden in (page.stdout, minesweep(*command, "--hide-boards").stdout):
        assert not any(text in hidden for text in ("PRIVATE", "Position of", "typical case", "minesweep replay"))
    shown = minesweep(*command, "--format", "html", "--show-boards").stdout
    assert "PRIVATE" in shown and "Position of" in shown


def test_a_controller_without_games_is_named_beside_the_others(minesweep):
    minesweep.bot("broken", "import nothing_of_the_kind")
    minesweep("tournament", "broken", "champion", "--layouts", "beginner", "--games", 3, "--out", "r.db")
    shown = minesweep("explain", "r.db", "--against", "champion").stdout
    assert "broken has finished no layout" in shown and "champion never chose otherwise" in shown
    assert parts_of(against(minesweep, "r.db", "broken")) == {}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--against", "single_point"], "give champion, champion:effort=high or exact"),
        (["--against", "champion:depth=2"], 'no parameter "depth"; its parameters are effort'),
        (["--against", "champion:effort=hihg"], "give normal or high"),
        (["--against", "champion", "--format", "layouts"], "leave --against out"),
        (["--against", "champion", "--jobs", 0], "--jobs"),
        (["--against", "exact", "--hide-boards", "--format", "json"], "--hide-boards works only"),
        (["--hide-boards"], "--hide-boards works only"),
        (["--format", "html"], "needs --against"),
    ],
)
def test_what_cannot_be_done_is_refused(field, options, message):
    done = field("explain", "r.db", *options, status=2)
    assert message in done.stderr and not done.stdout


@pytest.mark.parametrize("file", ["version-1/finished.db", "version-1/course.db", "version-2/faults.db"])
def test_older_files_are_measured(minesweep, file):
    shutil.copy(DATA / file, minesweep.folder / "r.db")
    rows = minesweep.json("explain", "r.db", "--against", "exact")["controllers"]
    for row in rows:
        parts_of(row["against"])
        assert bool(row["against"]["layouts"]) == bool(row["games"])
    assert any(row["games"] for row in rows)


@pytest.mark.parametrize("first_click", ["safe", "opening"])
def test_a_layout_that_version_1_did_not_keep_is_redrawn_to_fit_the_game_and_to_be_uniform(first_click):
    corner_mines = 0
    for number in range(2000):
        game = Game(Generator(5, 5, 10, seed=1, first_click=first_click).layout(number))
        game.play([opening(0)])
        game.outcome = "resigned"
        layout = layout_from_its_game(game.record(GameId(number, 1, "", "")))
        assert layout.mines_after(0) == game.mines and len(layout.mines_after(12)) == 10
        corner_mines += 0 in layout.mines
    assert corner_mines / 2000 == pytest.approx(10 / 25, abs=0.035)


def test_a_damaged_game_is_refused(minesweep):
    minesweep("run", "exact", "--layouts", "beginner", "--games", 2, "--out", "r.db")
    sql(minesweep.folder / "r.db", "UPDATE games SET played = x'0000000000000000', moves = 2")
    sql(minesweep.folder / "r.db", "UPDATE run SET edited = 0")  # The file must open, so that the game is replayed.
    told = minesweep("explain", "r.db", "--against", "exact", status=2).stderr
    assert "r.db: is damaged" in told and "cannot be played" in told


def test_plain_explain_points_to_a_reference_only_when_no_loss_was_avoidable(field):
    last_line = field("explain", "r.db", "-c", "exact").stdout.splitlines()[-1]
    assert last_line == "  minesweep explain r.db -c exact --against champion"
    for name in ("bot:habit=flags", "champion"):
        assert "--against" not in field("explain", "r.db", "-c", name).stdout


@linux_only
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_its_processes_end_with_it(field, stop):
    with field.start("explain", "r.db", "--against", "champion:effort=high", "--jobs", 2) as command:
        jobs = wait_for(lambda: len(found := descendants(command.pid)) == 2 and found)
        command.send_signal(getattr(signal, stop))
        _, told = command.communicate(timeout=60)
    assert command.returncode == (130 if stop == "SIGINT" else -9) and told == ""
    wait_for(lambda: not any(map(is_running, jobs)))


@linux_only
def test_a_process_ends_with_a_killed_command_in_the_middle_of_a_long_task(tmp_path):
    task = f"open({str(tmp_path / 'began')!r}, 'w').close(); import time; time.sleep(600)"
    script = f"from minesweep_cli.analysis.jobs import Jobs\nlist(Jobs(1).map(exec, [{task!r}]))"
    with subprocess.Popen([sys.executable, "-c", script]) as command:
        [job] = wait_for(lambda: descendants(command.pid))
        wait_for((tmp_path / "began").exists)
        command.kill()
    try:
        wait_for(lambda: not is_running(job), seconds=10)
    finally:
        if is_running(job):
            os.kill(job, signal.SIGKILL)
