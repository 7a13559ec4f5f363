"""Whatever a results file has been through, its verdicts are those of a new run, or it says that it is unfinished."""

import json
import os
import tempfile
from contextlib import ExitStack, chdir
from itertools import combinations
from pathlib import Path

import pytest
from click.testing import CliRunner
from helpers import sql
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from minesweep_cli.cli.main import cli

# A game depends on the board, on the bot's seeded randomness and, with a slip, on the games before it in its process.
BOT = """
import os, random
games = []
class Bot:
    def __init__(self):
        if "GAMES_BEFORE_CTRL_C" in os.environ:
            os.environ["GAMES_BEFORE_CTRL_C"] = str(int(os.environ["GAMES_BEFORE_CTRL_C"]) - 1)
            if os.environ["GAMES_BEFORE_CTRL_C"] == "0":
                raise KeyboardInterrupt
        games.append(self)
        self.fails = random.random() > {skill} or ({slips} and len(games) > 1)
    def reveal(self, mines):
        assert not self.fails
        return False, 0, {end} * (mines.cols - 1)
"""
# Only a bot that is otherwise sound has the slip, since a rehearsal can miss one that shows in few games.
BOTS = st.sampled_from(
    [
        {"skill": skill, "slips": slips, "end": end}
        for skill, slips in ((1, False), (0.8, False), (0.3, False), (1, True))
        for end in (0, 1)
    ]
)
NAMES = ("ann", "bob", "cy")
SUITES = ("narrow", "wide", "written", "twin")
SOME_NAMES = st.sets(st.sampled_from(NAMES), min_size=1)
GAMES = st.sampled_from([7, 25, 60])
STOP = st.sampled_from([None, None, 3, 70, 130])
FILE = ("--out", "r.db")


def suite_text(name, games):
    """Return a suite. `twin` draws the boards of `narrow` under another first click, and `written` repeats its own."""
    if name == "written":
        rows = ["." * (2 + at % 9) + "*" if at % 3 else "*" + "." * (2 + at % 4) for at in range(games)]
        return json.dumps({"layouts": [{"grid": [row]} for row in rows]})
    size = {"rows": 1, "cols": 4 if name == "wide" else 3, "first_click": "any" if name == "twin" else "safe"}
    return json.dumps(size | {"generate": {"count": games, "mines": 1}})


def command(*words, stop=None):
    """Run a command in this process, which is many times quicker. `stop` presses Ctrl-C in that game."""
    if words[0] in ("run", "tournament") or (words[0] == "compare" and words[2] in NAMES):
        words += ("--isolation", "none")
    env = {"GAMES_BEFORE_CTRL_C": str(stop)} if stop else {}
    done = CliRunner().invoke(cli, list(map(str, words)), env=env, catch_exceptions=False)
    assert done.exit_code in (0, 1, 130 if stop else 0), done.output
    return done


def report(*words):
    done = command(*words, "--format", "json")
    return json.loads(done.stdout) | {"status": done.exit_code}


def by_wins(leaderboard):
    """Return all that a leaderboard says of wins. Time orders those whose win rates are equal."""
    rows = leaderboard["controllers"]
    rates = [row["win_rate"] for row in rows]
    winners = sum(1 for row in rows if row["wins"])  # Those who won nothing share the rank after the winners'.
    assert [row["rank"] for row in rows] == [min(place, winners + 1) for place in range(1, len(rows) + 1)]
    leads = [row["too_close_to_next"] for row in rows] if len(set(rates)) == len(rates) else None
    scores = {row["name"]: (row["games"], row["wins"], row["win_rate_ci"]) for row in rows}
    return rates, leads, scores, leaderboard["status"]


def verdict(comparison):
    keys = ("verdict", "passed", "layouts", "only_baseline", "only_candidate", "within_margin", "status")
    return [comparison[key] for key in keys] + [pytest.approx(comparison["p_value"])]


class FileHistory(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.stack = ExitStack()
        self.stack.enter_context(chdir(self.stack.enter_context(tempfile.TemporaryDirectory())))
        for suite in SUITES:
            Path(f"{suite}.yaml").write_text(suite_text(suite, 60))
        self.bots, self.layouts, self.repeat = {}, {}, 1
        self.margins = {}  # These are the margins of the sequential tests that pairs have finished on today's layouts.
        self.new_runs = {}

    def teardown(self):
        self.stack.close()

    def write(self, name, bot):
        if self.bots.get(name) != bot:
            self.margins = {pair: margin for pair, margin in self.margins.items() if name not in pair}
        self.bots[name] = bot
        os.makedirs(name, exist_ok=True)
        Path(name, "minesweeper_controller.py").write_text(BOT.format(**bot))

    def known(self, names):
        return sorted(names & self.bots.keys()) or sorted(self.bots)[:1]

    def new_run(self, *words):
        """Play today's bots on today's layouts, which are written out anew so that no results file has a part in it."""
        key = repr((words, self.bots, self.layouts, self.repeat))
        if key not in self.new_runs:
            os.makedirs("new", exist_ok=True)
            for suite, games in self.layouts.items():
                Path(f"new/{suite}.yaml").write_text(suite_text(suite, games))
            suites = [f"--layouts=new/{suite}.yaml" for suite in self.layouts]
            self.new_runs[key] = report(*words, *suites, "--repeat", self.repeat)
        return self.new_runs[key]

    @initialize(
        bots=st.lists(BOTS, min_size=2, max_size=2), suite=st.sampled_from(SUITES), games=GAMES, test=st.booleans()
    )
    def run(self, bots, suite, games, test):
        for name, bot in zip(NAMES, bots, strict=False):
            self.write(name, bot)
        self.layouts = {suite: games}
        options = (*self.bots, f"--layouts={suite}.yaml", "--games", games, *FILE)
        if test:
            command("compare", *options, "--sequential", "--margin", 0.3)
            self.margins["ann", "bob"] = 0.3
        else:
            command("tournament", *options)

    @rule(names=SOME_NAMES, stop=STOP)
    def update(self, names, stop):
        command("tournament", *self.known(names), *FILE, "--update", stop=stop)

    @precondition(lambda self: not sql("r.db", "SELECT json_extract(setup, '$.settings.margin') FROM run")[0][0])
    @rule(stop=STOP)
    def resume(self, stop):
        """A tournament cannot resume a sequential comparison, which `compare --update` goes on with."""
        command("tournament", *self.bots, "--layouts", "r.db", "--repeat", self.repeat, *FILE, "--resume", stop=stop)

    @rule(names=SOME_NAMES, limit=st.sampled_from([(), ("--move-timeout", 20)]), stop=STOP)
    def retry(self, names, limit, stop):
        command("tournament", *self.known(names), *FILE, "--update", "--retry-faults", *limit, stop=stop)

    @rule(name=st.sampled_from(NAMES), bot=BOTS, stop=st.sampled_from([None, 110]))
    def edit_or_add_a_bot(self, name, bot, stop):
        is_new = self.bots.get(name) != bot
        self.write(name, bot)
        done = command("run", name, *FILE, "--update", "--format", "json", stop=stop)
        if not done.stdout:  # Ctrl-C came before the file was opened.
            done = command("run", name, *FILE, "--update", "--format", "json")
        assert not (is_new and json.loads(done.stdout)["controllers"][0]["raised_limits"])

    @rule(names=st.one_of(st.just(set(NAMES)), SOME_NAMES), suite=st.sampled_from(SUITES), games=GAMES)
    def add_layouts(self, names, suite, games):
        command("tournament", *self.known(names), f"--layouts={suite}.yaml", "--games", games, *FILE, "--update")
        if games > self.layouts.get(suite, 0):
            self.layouts[suite], self.margins = games, {}

    @precondition(lambda self: self.repeat == 1)
    @rule(names=SOME_NAMES)
    def add_repeats(self, names):
        command("tournament", *self.known(names), "--repeat", 2, *FILE, "--update")
        self.repeat, self.margins = 2, {}

    @rule(data=st.data(), margin=st.sampled_from([None, 0.1, 0.3]))
    def compare(self, data, margin):
        pair = data.draw(st.sampled_from(list(combinations(sorted(self.bots), 2))))
        options = ("--sequential", "--margin", margin) if margin else ()
        assert verdict(report("compare", *pair, *options, *FILE, "--update")) == verdict(
            self.new_run("compare", *pair, *options)
        )
        self.margins[pair] = margin

    @rule(
        games=GAMES, suites=st.lists(st.sampled_from(SUITES), min_size=1, max_size=2, unique=True), both=st.booleans()
    )
    def shard_and_merge(self, games, suites, both):
        files = ["1.db", "2.db"] if both else ["1.db"]
        for shard, file in enumerate(files, 1):
            options = [*(f"--layouts={suite}.yaml" for suite in suites), "--out", file]
            command("tournament", *self.bots, *options, "--games", 7, "--shard", f"{shard}/2", "--overwrite")
            command("tournament", *self.bots, "--games", games, "--out", file, "--update")
        command("merge", *files, *FILE, "--overwrite")
        self.layouts, self.repeat, self.margins = dict.fromkeys(suites, games), 1, {}

    @invariant()
    def verdicts_are_those_of_a_new_run_or_unfinished(self):
        gate = ("--min-win-rate", 0.3)
        stored, planned = report("report", "r.db", *gate), sum(self.layouts.values()) * self.repeat
        whole = {row["name"] for row in stored["controllers"] if row["games"] == planned}
        if whole == self.bots.keys():
            assert stored["complete"] and by_wins(stored) == by_wins(self.new_run("tournament", *self.bots, *gate))
        elif stored["complete"]:  # Sequential tests have ended every controller's games at the same point.
            assert len({row["games"] for row in stored["controllers"]}) == 1
        else:
            assert stored["status"] == 1
        for pair in combinations(sorted(self.bots), 2):
            self.check_the_pair(pair, is_whole=whole.issuperset(pair))

    def check_the_pair(self, pair, is_whole):
        names = [f"--controller={name}" for name in pair]
        done = CliRunner().invoke(cli, ["compare", "r.db", "r.db", *names, "--format", "json"])
        if "no finished layout in common" in done.stderr:
            return
        stored = json.loads(done.stdout) | {"status": done.exit_code}
        if is_whole:
            assert stored["complete"] and verdict(stored) == verdict(self.new_run("compare", *pair))
        elif stored["complete"]:
            options = ("--sequential", "--margin", self.margins[pair])
            assert verdict(stored) == verdict(self.new_run("compare", *pair, *options))
        else:
            assert not stored["passed"]


def run_histories(examples):
    chosen = settings(
        max_examples=examples, stateful_step_count=8, suppress_health_check=list(HealthCheck), phases=[Phase.generate]
    )
    run_state_machine_as_test(FileHistory, settings=chosen)


def test_a_few_histories():
    run_histories(3)


@pytest.mark.slow
def test_many_histories():
    run_histories(int(os.environ.get("HISTORIES", 15)))
