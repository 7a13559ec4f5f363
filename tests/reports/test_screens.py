"""What a terminal of 80 columns shows: only what bears on the case, with whole names, and commands that work."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import BEST_ISOLATION, ROOT, WINNER, easy_suite, linux_only, needs_sandbox, on_a_terminal

from minesweep_cli.text import command_line, wrapped

CRASHER = "def reveal(mines):\n    return mines[99][99]\n"
TUNABLE = """
class Bot:
    def __init__(self, exploration_depth=1, threshold=0.1):
        pass

    def reveal(self, mines):
        return False, 0, mines.cols - 1
"""
SECRET_SEED = "918273645546372819"
LONG_NAMES = [f"a_bot_with_a_long_name:exploration_depth={depth},threshold=0.25" for depth in (1, 2)]
# The clues prove (0, 1) and (0, 4) safe, and the bot opens the proven mine (0, 3).
TWO_SAFE_CELLS = "name: two\nopened: [[1, 0], [1, 1], [1, 2], [1, 3], [1, 4]]\ngrid: ['*..*.', '.....']\n"
OPENS_A_PROVEN_MINE = "def reveal(mines):\n    return False, 0, 3\n"


def commands_in(text):
    return re.findall(r"(?m)^  (minesweep .*)$", text)


def in_a_shell(minesweep, command):
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run(["sh", "-c", command], cwd=minesweep.folder, env=env, capture_output=True, text=True)


def in_one_line(text):
    return " ".join(text.split())


def test_the_readmes_first_command_prints_the_leaderboard_alone(minesweep):
    """To an installed package, a clone's ./controllers holds copies of the bundled bots."""
    shutil.copytree(ROOT / "controllers", minesweep.folder / "controllers")
    done = minesweep("tournament", "--games", 30, *BEST_ISOLATION)
    assert done.stderr == "" and done.stdout.startswith("standard: 30 layouts\n")


@linux_only
@pytest.mark.parametrize(("place", "has_default_folder"), [(".", False), ("mybot", False), (".", True)])
def test_a_tournament_names_the_bot_nearby_that_it_leaves_out(minesweep, place, has_default_folder):
    minesweep.bot("mybot", WINNER)
    if has_default_folder:
        minesweep.bot("controllers/rival", WINNER)
    minesweep.folder /= place
    done = minesweep("tournament", "--games", 1)
    assert "mybot" in done.stderr and "mybot" not in done.stdout
    [command] = commands_in(done.stderr)
    with_it = in_a_shell(minesweep, f"{command} --games 1").stdout
    assert "mybot" in with_it and ("rival" if has_default_folder else "champion") in with_it


def write_a_broken_class(minesweep):
    sources = ["import a_missing_module\n"] * 10 + [CRASHER] * 5 + ["def reveal(mines:\n"] * 2
    sources += ["def reveal(mines):\n    return 'here'\n", "def play(mines):\n    pass\n"]
    sources += ["def reveal(mines):\n    return False, 0, 1\n"] * 3 + [WINNER] * 8
    for number, source in enumerate(sources, 1):
        minesweep.bot(f"class/student{number:02}", "#\n" * number + source)
    return easy_suite(minesweep, 21, row="..**")


@needs_sandbox
@pytest.mark.parametrize("keeping", [(), ("--out", "class.db")])
def test_a_class_with_broken_bots_fits_in_80_lines_and_names_each_cause_once(minesweep, keeping):
    suite = write_a_broken_class(minesweep)
    done = minesweep("tournament", "class", "--layouts", suite, *keeping)
    screen = done.stdout + done.stderr
    assert sum(len(line) // 81 + 1 for line in screen.splitlines()) <= 80
    assert "Traceback" not in screen and "sandbox" not in screen
    for cause in ("No module named 'a_missing_module'", "IndexError", "SyntaxError", "got 'here'", "no `reveal`"):
        assert in_one_line(screen).count(cause) == 1, cause
    assert "student11, student12, student13, student14, student15" in in_one_line(screen)
    shown = [in_a_shell(minesweep, command) for command in commands_in(screen)]
    tracebacks = "".join(each.stdout + each.stderr for each in shown)
    assert "import a_missing_module" in tracebacks and "mines[99][99]" in tracebacks


def test_the_only_faulty_bot_of_a_tournament_gets_its_traceback(minesweep):
    minesweep.bot("crasher", CRASHER)
    minesweep.bot("broken", "import a_missing_module\n")
    assert "mines[99][99]" in minesweep("tournament", "crasher", "exact", "--games", 2).stderr
    assert "import a_missing_module" in minesweep("tournament", "broken", "exact", "--games", 2).stderr


@needs_sandbox
def test_the_sandbox_is_blamed_only_for_a_module_that_exists_outside_it(minesweep):
    minesweep.bot("bot", "import elsewhere\n" + WINNER)
    assert "sandbox may" not in minesweep("run", "bot", status=2).stderr
    library = minesweep.write("library/elsewhere.py", "").parent
    assert "sandbox may" in minesweep("run", "bot", status=2, env=os.environ | {"PYTHONPATH": str(library)}).stderr


def test_a_note_that_holds_for_several_bots_stands_once(minesweep):
    for name in ("ann", "bob"):
        minesweep.bot(name, "def reveal(mines):\n    while True: pass\n")
    done = minesweep("tournament", "ann", "bob", "--games", 6, "--move-timeout", 0.05, "--isolation", "process")
    assert "ann, bob were withdrawn from standard" in done.stdout and done.stdout.count("withdrawn") == 1


@pytest.mark.parametrize(
    "command", [("report", "r.db", "--per-game"), ("explain", "r.db"), ("compare", "r.db", "-c", 0, "-c", 1)]
)
def test_long_names_stay_whole_and_tables_fit(minesweep, command):
    minesweep.bot("a_bot_with_a_long_name", TUNABLE)
    minesweep("tournament", *LONG_NAMES, "--layouts", easy_suite(minesweep, 3), "--out", "r.db")
    screen = minesweep(*(LONG_NAMES[word] if word in (0, 1) else word for word in command)).stdout
    whole = sum(screen.count(name) for name in LONG_NAMES)
    assert whole and whole == screen.count("a_bot_with")
    assert all(len(line) <= 80 or line.startswith("  minesweep ") for line in screen.splitlines())


def test_collect_keeps_a_long_path_whole(minesweep):
    path = "my_project_for_the_course/final_version_really/minesweeper_agent/minesweeper_controller.py"
    minesweep.write(f"download/ann/{path}", WINNER)
    minesweep.bot("download/bob", WINNER)
    assert path in minesweep("collect", "download", "--into", "class").stdout


@pytest.mark.parametrize("format_name", ["table", "markdown"])
@pytest.mark.parametrize("command", [("run", "exact", "--games", 3), ("report", "r.db", "-c", "exact")])
def test_a_bot_without_rivals_gets_no_rank(minesweep, command, format_name):
    minesweep("run", "exact", "--games", 3, "--out", "r.db")
    screen = minesweep(*command, "--format", format_name).stdout
    assert re.search(r"(?m)^(\| )?exact ", screen) and "#" not in screen.removeprefix("##")
    assert "rank" not in screen.lower()


@pytest.mark.parametrize("format_name", ["table", "markdown"])
def test_a_history_leads_with_the_last_edit_and_lists_versions_in_their_order(minesweep, format_name):
    for source, games in ((WINNER, 8), (CRASHER, 8), (WINNER + "# Mended.\n", 12)):
        minesweep.bot("bot", source)
        minesweep("run", "bot", "--layouts", easy_suite(minesweep, 12), "--games", games, "--out", "r.db", "--update")
    screen = minesweep("report", "r.db", "--history", "--format", format_name).stdout
    assert "The last edit made bot better: +100.0 points of win rate on 8 layouts" in in_one_line(screen)
    assert re.findall(r"(?m)^(?:\| )?`?(bot(?:~\d)?)`? +[|\d]", screen)[:3] == ["bot", "bot~1", "bot~2"]
    assert "≈" not in screen and "leader" not in screen
    assert format_name == "markdown" or max(map(len, screen.splitlines())) <= 80


def test_an_entrants_own_report_speaks_of_no_row_that_it_lacks(minesweep):
    minesweep("tournament", "exact", "champion", "single_point", "--games", 2, "--out", "r.db")
    for name in ("exact", "champion"):
        screen = minesweep("report", "r.db", "-c", name).stdout
        assert re.search(r"Rank \d of 3", screen) and "next row" not in screen


def test_explain_has_one_line_of_headings_and_calls_no_forced_loss_avoidable(minesweep):
    minesweep("run", "exact", "--layouts", "beginner", "--games", 30, "--out", "r.db")
    screen = minesweep("explain", "r.db").stdout
    assert re.search(r"\ncontroller +games +lost +blunder +risky guess +forced guess +other\n─+\nexact +30 ", screen)
    assert "avoid" not in screen and "forced_guess" not in screen


def test_explain_says_that_a_file_is_unfinished(minesweep):
    minesweep("run", "exact", "--games", 5, "--out", "r.db")
    minesweep("run", "champion", "--games", 8, "--out", "r.db", "--update")
    assert "exact has played 5 of the run's 8 games" in minesweep("explain", "r.db").stdout


@pytest.fixture
def blunder(minesweep):
    """Return the screen of a run of one game, which a blunder loses, and keep that game in r.db."""
    minesweep.bot("bot", OPENS_A_PROVEN_MINE)
    minesweep.write("two.yaml", TWO_SAFE_CELLS)
    return minesweep("run", "bot", "--layouts", "two.yaml", "--only", "two", "--out", "r.db").stdout


def test_every_view_names_the_same_safe_cell_for_a_move(minesweep, blunder):
    screens = [blunder, minesweep("explain", "r.db").stdout, minesweep("replay", "r.db", "--probabilities").stdout]
    named = [set(re.findall(r"(\(\d, \d\)) (?:is|was provably) safe", in_one_line(screen))) for screen in screens]
    document = minesweep.json("explain", "r.db")
    cells = [document["losses"][0]["safest_cell"], document["blunders"][0]["proven_cell"]]
    cells.append(minesweep.json("replay", "r.db")["moves"][0]["safest_cell"])
    assert cells == [cells[0]] * 3 and named == [{str(tuple(cells[0]))}] * 3


def test_one_game_marks_a_safe_cell_and_does_not_repeat_its_command(blunder):
    [(y, x)] = re.findall(r"\((\d), (\d)\) is safe", in_one_line(blunder))
    row = re.search(rf"(?m)^{y}  (.*)", blunder)[1].split()
    assert row[int(x)] == "S" and row[3] == "X"
    assert "minesweep run" not in blunder


@linux_only
@pytest.mark.parametrize("folder", ["my\tbot", "new\nline", "it's 100% $HOME\\n\x1b"])
def test_printed_commands_work_for_any_folder_and_board_format(minesweep, folder):
    minesweep.bot(folder, CRASHER)
    minesweep.write(f"boards{folder}.txt", "0 0 1\n0 0 0\n0 0 1\n")
    boards = "--layouts", f"boards{folder}.txt", "--board-format", "grid"
    played = minesweep("run", folder, *boards, "--out", f"{folder}.db")
    explained = minesweep("explain", f"{folder}.db")
    commands = commands_in(played.stdout + explained.stdout)
    assert {command.split()[1] for command in commands} == {"run", "explain", "replay"}
    for command in commands:
        done = in_a_shell(minesweep, command)
        assert done.returncode == 0, command + done.stderr


@linux_only
@pytest.mark.parametrize("word", ["a\tb", "-\x1b%s\\t'\"", "two\n\nlines\n\n", "\udcff\u202e0", "plain words"])
def test_a_shell_reads_each_word_of_a_command_as_it_was(word):
    command = command_line(["printf", "%s", word])
    assert command.isprintable()
    assert subprocess.run(["bash", "-c", command], capture_output=True).stdout == os.fsencode(word)


@linux_only
def test_a_terminal_gets_messages_wrapped_at_words_and_a_failed_gate_once(minesweep):
    screen = on_a_terminal(minesweep, "run", "nobody")
    assert len(screen.splitlines()) > 1 and max(map(len, screen.splitlines())) <= 80
    screen = on_a_terminal(minesweep, "compare", "exact", "random_pick", "--games", 20, "--min-win-rate", 0.5)
    assert screen.count("--min-win-rate") == 1


def test_an_update_counts_no_games_for_bots_that_did_not_load(minesweep):
    minesweep.bot("broken", "import a_missing_module\n")
    command = "tournament", "broken", "exact", "--games", 3, "--out", "r.db", "--update"
    minesweep(*command)
    told = minesweep(*command).stderr
    assert told.startswith("Updating r.db: 3 games kept, 0 to play.\n- 1 controller did not load, and is tried again")


@linux_only
@pytest.mark.parametrize("name", ["-x", "exact"])
def test_the_command_that_adds_a_bot_nearby_works_for_any_name(minesweep, name):
    minesweep.bot(name, WINNER)
    minesweep.bot("__pycache__", WINNER)
    told = minesweep("tournament", "--games", 1).stderr
    [command] = commands_in(told)
    assert "__pycache__" not in told and command.count("exact") == 1
    assert in_a_shell(minesweep, f"{command} --games 1").returncode == 0


@linux_only
def test_no_suggested_command_gives_away_a_secret_seed_of_a_tournament(minesweep):
    minesweep.bot("ann", CRASHER)
    minesweep.bot("bob", CRASHER)
    command = "tournament", "ann", "bob", "--layouts", "beginner", "--games", 2, "--seed", SECRET_SEED
    told = minesweep(*command, *BEST_ISOLATION).stderr
    assert SECRET_SEED not in told and "--out" in told
    minesweep(*command, *BEST_ISOLATION, "--out", "r.db")
    own_report = minesweep("report", "r.db", "-c", "ann").stdout
    assert SECRET_SEED not in own_report
    assert 'Layout "2": crash' in in_a_shell(minesweep, commands_in(own_report)[1]).stdout


def test_hidden_boards_get_no_command_with_a_path(minesweep):
    for name in ("ann", "bob"):
        minesweep.bot(f"private/{name}", "import a_missing_module\n")
    done = minesweep("tournament", "private", "exact", "--games", 1, "--hide-boards", *BEST_ISOLATION)
    assert "ann, bob did not load" in done.stdout and "private" not in done.stdout + done.stderr


def test_a_cause_counts_the_games_that_its_bots_really_played(minesweep):
    for name in ("ann", "bob"):
        minesweep.bot(name, "def reveal(mines):\n    while True: pass\n")
    told = minesweep("tournament", "ann", "bob", "--games", 7, "--move-timeout", 0.05, *BEST_ISOLATION).stderr
    assert re.findall(r"(?m)^ann, bob: (.*?):", told) == ["timeout in 10 games"]


def test_bots_that_win_nothing_share_a_rank_and_so_do_those_that_do_not_load(minesweep):
    sources = {"a": CRASHER, "b": CRASHER, "c": "def (", "d": "def (", "e": WINNER}
    for name, source in sources.items():
        minesweep.bot(f"class/{name}", source)
    report = minesweep.json("tournament", "class", "--layouts", easy_suite(minesweep, 2), *BEST_ISOLATION)
    assert {row["name"]: row["rank"] for row in report["controllers"]} == {"e": 1, "a": 2, "b": 2, "c": 4, "d": 4}


def test_explain_takes_repeats_of_a_game_for_no_new_evidence(minesweep):
    minesweep.bot("bot", "def reveal(mines):\n    return False, *divmod(len(mines.changed) and 80, 9)\n")
    deviations = []
    for repeat in (1, 4):
        minesweep("run", "bot", "--layouts", "beginner", "--games", 40, "--repeat", repeat, "--out", f"{repeat}.db")
        screen = minesweep("explain", f"{repeat}.db").stdout
        deviations.append(float(re.search(r"± (\d+\.\d)", screen)[1]))
        assert ", repeat" not in screen
    assert deviations[1] == pytest.approx(4 * deviations[0], abs=0.3)


def test_explain_lists_every_loss_but_the_forced_guesses_and_calls_none_avoidable(minesweep):
    minesweep.bot("bot", "def reveal(mines):\n    return mines.cols == 2, 0, 1\n")
    coin_toss = "{name: toss, opened: [[1, 0], [1, 1]], grid: ['*.', '..']}"
    minesweep.write("s.yaml", f"layouts: [{coin_toss}, {{name: blind, grid: ['.*.']}}]")
    minesweep("run", "bot", "--layouts", "s.yaml", "--out", "r.db")
    screen = minesweep("explain", "r.db").stdout
    assert "bot: 1 loss to look into\nLayout toss, wrong flags" in screen and "avoid" not in screen


def test_a_risky_guess_marks_the_safer_cell_and_the_legend_knows_what_is_drawn(minesweep):
    minesweep.bot("bot", "def reveal(mines):\n    return False, mines.rows - 1, mines.cols - 2\n")
    minesweep.write("far.yaml", "rows: 1\ncols: 200\nopened: [[0, 0], [0, 2]]\nmines: [[0, 198], [0, 1]]")
    minesweep.write("risky.yaml", "opened: [[1, 3]]\ngrid: ['*...', '..*.']")
    screen = minesweep("run", "bot", "--layouts", "risky.yaml").stdout
    [(y, x)] = re.findall(r"\((\d), (\d)\) had", screen)
    assert re.search(rf"(?m)^{y}  (.*)", screen)[1].split()[int(x)] == "S" and "S the safer cell" in screen
    screen = minesweep("run", "bot", "--layouts", "far.yaml").stdout
    assert " is safe by" in screen and " S " not in screen and "S the safer cell" not in screen


def test_markdown_leaves_our_punctuation_outside_a_names_code_span(minesweep):
    minesweep.bot("a@b", WINNER)
    assert "`a@b`: " in minesweep("compare", "a@b", "exact", "--games", 1, "--format", "markdown").stdout


def test_wrapping_keeps_a_cell_whole_and_measures_wide_characters():
    assert wrapped("It opens (3, 4) next", 12) == "It opens\n(3, 4) next"
    assert wrapped("山田 田中 中山 山中", 10) == "山田 田中\n中山 山中"
