import os
import shlex
import subprocess
import sys

import pytest
from helpers import BEST_ISOLATION, easy_suite, linux_only, timeless

from minesweep_cli import api, bundled
from minesweep_cli.reports.wording import percent

WINNER = "def reveal(mines):\n    return False, 0, 0"


def test_the_default_tournament_plays_the_bundled_controllers_in_80_columns(minesweep):
    done = minesweep("tournament", "--games", 20)
    assert all(name in done.stdout for name in bundled.controllers())
    assert max(map(len, done.stdout.splitlines())) <= 80
    assert "\x1b" not in done.stdout and not done.stderr


def test_a_controllers_folder_comes_before_the_bundled_ones(minesweep):
    minesweep.bot("controllers/mine", WINNER)
    minesweep.bot("controllers/.hidden", WINNER)
    assert [row["name"] for row in minesweep.json("tournament", "--games", 1)["controllers"]] == ["mine"]


def test_rank_is_by_win_rate_then_time_and_the_broken_come_last(minesweep):
    minesweep.bot("bots/a_broken", "def reveal(")
    minesweep.bot("bots/b_loser", "def reveal(mines):\n    return False, 0, 3")
    minesweep.bot("bots/c_slow", "import time\ndef reveal(mines):\n    time.sleep(0.1)\n    return False, 0, 0")
    minesweep.bot("bots/d_fast", WINNER)
    report = minesweep.json("tournament", "bots", "--layouts", easy_suite(minesweep, 5), "--per-game")
    fast, slow, loser, broken = rows = report["controllers"]
    assert [(r["rank"], r["name"]) for r in rows] == [(1, "d_fast"), (2, "c_slow"), (3, "b_loser"), (4, "a_broken")]
    assert (fast["games"], fast["wins"], fast["win_rate"], fast["mean_moves"]) == (5, 5, 1, 1)
    assert fast["win_rate_ci"] == pytest.approx([0.565518, 1], abs=1e-6)
    assert slow["p95_seconds"] >= slow["median_seconds"] > 0.099
    assert (loser["outcomes"], loser["median_seconds"]) == ({"mine": 5}, None)
    assert broken["games"] == 0 and "SyntaxError" in broken["error"]
    assert [(game["controller"], game["layout"]) for game in report["games"]] == [
        (name, f"g{n}") for name in ("b_loser", "c_slow", "d_fast") for n in range(1, 6)
    ]
    assert (
        "a_broken did not load: SyntaxError"
        in minesweep("tournament", "bots", "--layouts", "easy.yaml", "--games", 1).stdout
    )


def test_long_and_hostile_names_fit_and_stay_text(minesweep):
    minesweep.bot("bots/[bold red]:smile:\x1b[2J", WINNER)
    minesweep.bot("bots/" + "long" * 20, "def reveal(mines): ...")
    out = minesweep("tournament", "bots", "--layouts", easy_suite(minesweep, 2)).stdout
    assert all(len(line) <= 80 or line.endswith(" " + "long" * 20) for line in out.splitlines())
    assert "[bold red]" in out and "\x1b" not in out and "…" not in out


def test_several_suites_get_a_breakdown_and_distinct_layout_names(minesweep):
    command = ("run", "-c", "single_point", "--layouts", "beginner", "--layouts", "expert", "--games", 3)
    report = minesweep.json(*command, "--per-game")
    assert [(s["name"], s["games"]) for s in report["controllers"][0]["suites"]] == [("beginner", 3), ("expert", 3)]
    assert [game["layout"] for game in report["games"]][2:4] == ["beginner/3", "expert/1"]
    assert "\nexpert\n" in minesweep(*command).stdout


def test_games_cuts_a_written_suite_and_grows_a_generated_one(minesweep):
    suite = easy_suite(minesweep, 3)
    minesweep.write("grown.yaml", "layouts: [{generate: {count: 2}}]")

    def played(*options):
        return minesweep.json("run", "-c", "random_pick", *options)["controllers"][0]["games"]

    assert [played("--layouts", suite, "--games", n) for n in (2, 9)] == [2, 3]
    assert played("--layouts", "grown.yaml", "--games", 9) == 9


def test_seed_replaces_seeds_but_never_doubles_boards(minesweep):
    minesweep.write("seven.yaml", "layouts: [{generate: {count: 9, seed: 7}}]")
    minesweep.write("two.yaml", "layouts: [{generate: {count: 9, seed: 1}}, {generate: {count: 9, seed: 2}}]")
    minesweep.bot("bot", "def reveal(mines):\n    return [(False, y, x) for y in range(9) for x in range(9)]")

    def moves(*options):
        return [game["moves"] for game in minesweep.json("run", "-c", "bot", "--per-game", *options)["games"]]

    reseeded = moves("--layouts", "two.yaml", "--seed", 7)
    assert moves("--layouts", "seven.yaml") == reseeded[:9] != reseeded[9:]


def test_a_listed_loss_is_played_again_by_its_command_and_drawn(minesweep):
    lines = minesweep("run", "-c", "single_point", "--layouts", "expert", "--games", 9, "--seed", 4).stdout.splitlines()
    name, result = lines[-2].removeprefix("Layout ").split(": ")
    again = minesweep(*shlex.split(lines[-1])[1:]).stdout
    assert f'Layout "{name}": {result}' in again
    assert again.count("X") == 2  # on the board, and in the legend


def test_the_gate(minesweep):
    minesweep.bot("bot", WINNER)
    minesweep.write("half.yaml", "layouts: [{grid: ['..*']}, {grid: ['*..']}]")
    minesweep("run", "-c", "bot", "--layouts", "half.yaml", "--min-win-rate", 0.5)
    done = minesweep("run", "-c", "bot", "--layouts", "half.yaml", "--min-win-rate", 0.51, status=1)
    assert "1/2" in done.stdout and "below --min-win-rate" in done.stderr


@pytest.mark.parametrize(
    "options",
    [
        ("--games", 0),
        ("--jobs", -1),
        ("--memory", "lots"),
        ("--memory", "512"),
        ("--move-timeout", "nan"),
        ("--min-win-rate", 90),
        ("--only", "nothing"),
        ("--games", 10**8, "--repeat", 2, "--layouts", "beginner"),
    ],
)
def test_a_bad_option_is_named(minesweep, options):
    assert options[0] in minesweep("run", "-c", "random_pick", *options, status=2).stderr


@linux_only
@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_a_progress_bar_unless_no_color(minesweep, no_color):
    screen, terminal = os.openpty()
    env = {**os.environ, "TERM": "xterm", "NO_COLOR": no_color}
    seen = b""
    with minesweep.start("run", "-c", "random_pick", stdout=terminal, stderr=terminal, env=env):
        os.close(terminal)
        with pytest.raises(OSError):
            while True:
                seen += os.read(screen, 4096)
    os.close(screen)
    assert b"random_pick" in seen
    assert (b"ETA" in seen, b"\x1b" in seen) == (not no_color, not no_color)


def test_python_gets_what_the_command_prints(minesweep):
    document = api.tournament(["single_point"], "beginner", games=5, per_game=True)
    assert timeless(document) == timeless(
        minesweep.json("tournament", "single_point", "--layouts", "beginner", "--games", 5, "--per-game")
    )
    with pytest.raises(api.InputError, match="nowhere"):
        api.tournament("nowhere")


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        ("minesweep_cli.worker.main", {"click", "rich", "yaml", "sqlite3", "minesweep_cli.game.rules"}),
        ("minesweep_cli.runner.pools.local", {"click", "rich", "yaml", "sqlite3"}),
        ("minesweep_cli.cli.run", {"rich", "yaml", "sqlite3"}),
    ],
)
def test_start_up_imports_little(module, heavy):
    code = f"import sys, {module}; print(*sys.modules)"
    assert heavy.isdisjoint(subprocess.check_output([sys.executable, "-c", code], text=True).split())


@linux_only
def test_a_closed_pipe_is_no_failed_gate(minesweep):
    with minesweep.start("run", "-c", "random_pick", "--games", 50, "--per-game", *BEST_ISOLATION) as runner:
        runner.stdout.close()
        assert (runner.stderr.read(), runner.wait()) == ("", 141)


def test_a_rare_win_or_loss_is_neither_hidden_nor_blown_up():
    rates = (0, 1e-9, 0.0002, 0.5, 0.9999, 1)
    assert list(map(percent, rates)) == ["0.0%", "<0.001%", "0.02%", "50.0%", "99.99%", "100.0%"]
