import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from helpers import ROOT, commit, easy_suite, linux_only, written_suite

ACTION_PATH = ROOT / ".github/actions/compare"
ACTION = yaml.safe_load((ACTION_PATH / "action.yml").read_text())
WORKFLOWS = [yaml.safe_load(path.read_text()) for path in sorted((ROOT / ".github/workflows").glob("*.yml"))]
WINNER = "def reveal(mines):\n    return False, 0, 0\n"
LOSER = "def reveal(mines):\n    return False, 0, 3\n"

pytestmark = linux_only


@pytest.fixture
def step(minesweep):
    """Runs the action's Compare step with its inputs filled in, and gives the job summary."""
    [compare] = [step for step in ACTION["runs"]["steps"] if step["name"] == "Compare"]
    summary = minesweep.write("summary.md", "")

    def run(status=0, env=None, **given):
        inputs = {name: fields.get("default") for name, fields in ACTION["inputs"].items()}
        inputs |= {"controller": "bot", "layouts": easy_suite(minesweep, 8), "artifact": "kept"}
        inputs |= {name.replace("_", "-"): str(value) for name, value in given.items()}
        context = {f"inputs.{name}": value for name, value in inputs.items()} | {"runner.temp": str(minesweep.folder)}
        variables = {
            name: re.sub(r"\$\{\{ (.*?) }}", lambda found: context[found[1]], value)
            for name, value in (compare["env"] | {"BASE_MINESWEEP": ""}).items()
        }
        variables["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        variables |= {"GITHUB_ACTION_PATH": str(ACTION_PATH), "GITHUB_STEP_SUMMARY": str(summary)}
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", compare["run"]],
            cwd=minesweep.folder,
            env=os.environ | variables | (env or {}),
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return summary.read_text(encoding="utf-8")

    return run


@pytest.mark.parametrize(
    ("base", "head", "inputs", "status", "words"),
    [
        (LOSER, WINNER, {}, 0, "is better than"),
        (WINNER, LOSER, {}, 1, "is worse than"),
        (WINNER, WINNER, {"games": 3, "margin": 0.1, "options": "--jobs 1\n--repeat 2"}, 0, "6/6"),
        (WINNER, WINNER, {"max_slowdown": 1e-9}, 1, "Too slow"),
        (LOSER, LOSER, {"min_win_rate": 0.5}, 1, "below --min-win-rate"),
        (WINNER, WINNER, {"max_faults": 0, "max_blunders": 0}, 0, "within --max-blunders 0"),
        (LOSER, "def reveal(mines):\n    raise ValueError", {"max_faults": 0}, 1, "past --max-faults 0"),
    ],
)
def test_the_step_reports_and_keeps_the_results(minesweep, step, base, head, inputs, status, words):
    minesweep.bot(".base/bot", base)
    minesweep.bot("bot", head)
    assert words in step(status, **inputs)
    assert len(minesweep.json("report", "kept/results.db")["controllers"]) == 2


@pytest.mark.parametrize(("source", "status"), [(WINNER, 0), (LOSER, 1)])
def test_a_new_controller_plays_alone(minesweep, step, source, status):
    minesweep.write(".base/champion/notes.txt", "no controller yet")
    minesweep.bot("champion", source)
    assert "not on the base branch" in step(status, controller="champion", min_win_rate=0.5)
    assert len(minesweep.json("report", "kept/results.db")["controllers"]) == 1


def test_the_base_may_bring_its_own_runner(minesweep, step):
    source = "import os\ndef reveal(mines):\n    return False, 0, 0 if 'OLD_SOLVER' in os.environ else 3\n"
    minesweep.bot(".base/bot", source)
    minesweep.bot("bot", source)
    runner = minesweep.write("old", '#!/bin/sh\nOLD_SOLVER=1 exec minesweep "$@" --env OLD_SOLVER\n')
    runner.chmod(0o755)
    assert "bot in results.db is worse than bot in base.db" in step(1, env={"BASE_MINESWEEP": str(runner)})


@pytest.mark.parametrize("controller", ["broken", "champion", "/bot", ".base/../bot"])
def test_a_controller_that_cannot_be_compared_fails_the_job(minesweep, step, controller):
    for name in (".base/broken", ".base/bot", "bot"):
        minesweep.bot(name, WINNER)
    minesweep.bot("broken", "def reveal(")
    assert "did not finish: status 2" in step(2, controller=controller)


def test_inputs_are_never_shell_code(minesweep, step):
    name = "-my $(touch ran) bot"
    minesweep.bot(f".base/{name}", WINNER)
    minesweep.bot(name, WINNER)
    suites = [easy_suite(minesweep, 2, "a b.yaml"), written_suite(minesweep, ["..*"] * 2, "`touch ran`.yaml")]
    assert "on 4 layouts" in step(controller=name, layouts="\n".join(suites) + "\n")
    assert not (minesweep.folder / "ran").exists()


def test_workflows_have_least_privilege_and_no_expressions_in_scripts():
    steps = [step for workflow in WORKFLOWS for job in workflow["jobs"].values() for step in job["steps"]]
    assert [workflow["permissions"] for workflow in WORKFLOWS] == [{"contents": "read"}] * 3
    for step in steps + ACTION["runs"]["steps"]:
        assert "${{" not in step.get("run", "")
        if step.get("uses", "").startswith("actions/checkout"):
            assert step["with"]["persist-credentials"] is False
        if step.get("uses", "").startswith("actions/upload-artifact"):
            assert step["if"] == "always()"


def test_a_regression_of_any_interface_fails_against_a_revision_and_again_on_a_second_run(minesweep, step):
    source = "import sys\nfor line in sys.stdin:\n    print('open 0 X' if line == 'go\\n' else 'ready', flush=True)"
    minesweep.write("bot/minesweeper_controller.yaml", "command: python bot.py")
    minesweep.write("bot/bot.py", source.replace("X", "0"))
    commit(minesweep.folder)
    minesweep.write("bot/bot.py", source.replace("X", "3"))
    for _ in range(2):
        assert "bot is worse than `bot@HEAD" in step(1, env={"BASE": "HEAD"})
    assert (minesweep.folder / "kept/report.md").read_text(encoding="utf-8").count("## Comparison") == 1


@pytest.mark.parametrize("name", ["CONTROLLER", "BASE", "RESULTS"])
def test_a_missing_variable_is_bad_input(step, name):
    assert "did not finish: status 2" in step(2, env={name: ""})


@pytest.mark.parametrize("base_runner", ["", "minesweep"])
def test_the_script_plays_beginner_unless_it_is_told_otherwise(minesweep, step, base_runner):
    minesweep.bot(".base/bot", WINNER)
    minesweep.bot("bot", WINNER)
    step(layouts="", games=2, env={"BASE_MINESWEEP": base_runner})
    assert minesweep("report", "kept/results.db").stdout.startswith("beginner: 2 layouts")
