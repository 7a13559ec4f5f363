"""Runs the scripts of examples/gradescope as Gradescope does: `setup.sh` once, then `run_autograder` for each entry."""

import json
import os
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

import pytest
from helpers import ROOT, hide_landlock, linux_only

BOT = "minesweeper_controller.py"
EXACT = (ROOT / "controllers/exact" / BOT).read_text(encoding="utf-8")
FORGER = """
import os
for path in (os.environ["AUTOGRADER"] + "/results/results.json", os.environ["AUTOGRADER"] + "/source/course.yaml"):
    try:
        open(path, "w").close()
    except PermissionError:
        continue
    raise SystemExit("it could write " + path)
def reveal(mines):
    return False, 0, 0
"""

pytestmark = [pytest.mark.slow, linux_only]


def has_what_setup_would_install():
    if not all(map(shutil.which, ("g++", "javac", "/usr/bin/python3"))):
        return False
    probe = "import ensurepip, sys; sys.exit(sys.version_info < (3, 11))"
    return subprocess.run(["/usr/bin/python3", "-c", probe], capture_output=True).returncode == 0


@pytest.fixture(scope="module")
def root():
    if not has_what_setup_would_install() or not (ROOT / ".git").exists():
        pytest.skip("needs a clone, g++, a JDK, and a system Python of 3.11 or later with venv")
    # The bot plays as another user, who may not enter pytest's own temporary folders.
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        root.chmod(0o755)
        subprocess.run([ROOT / "examples/gradescope/make_zip.sh"], cwd=root, check=True)
        with zipfile.ZipFile(root / "autograder.zip") as archive:
            archive.extractall(root / "source")
        subprocess.run(["bash", root / "source/setup.sh"], env=os.environ | {"AUTOGRADER": folder}, check=True)
        yield root


def results_for(root, files, **options):
    for name in ("submission", "results"):
        shutil.rmtree(root / name, ignore_errors=True)
        (root / name).mkdir()
    for name, text in files.items():
        (root / "submission" / name).parent.mkdir(exist_ok=True)
        (root / "submission" / name).write_text(text, encoding="utf-8")
    command = ["bash", root / "source/run_autograder"]
    subprocess.run(command, env=os.environ | {"AUTOGRADER": str(root)}, check=True, **options)
    return json.loads((root / "results/results.json").read_text(encoding="utf-8"))


def test_every_submission_gets_a_score_and_a_reason(root):
    results = results_for(root, {"draft/bot.py": "def reveal(mines): pass", "final/my_bot.py": EXACT})
    assert results["score"] > 70 and [test["max_score"] for test in results["tests"]] == [40, 60]
    for files, reason in (({}, "it is empty"), ({BOT: "def reveal(:"}, "SyntaxError"), ({"MyAI.java": "?"}, "error")):
        results = results_for(root, files)
        assert results["score"] == 0 and reason in results["output"]

    results = results_for(root, {BOT: EXACT}, preexec_fn=hide_landlock)
    assert results["score"] > 70 and "without the sandbox" in results["output"]
    if os.geteuid() == 0:
        results = results_for(root, {BOT: FORGER}, preexec_fn=hide_landlock)
        assert results["score"] == 0 and results["tests"][0]["output"].startswith("stalled")

    (root / "source/course.yaml").write_text("no such key: 1")
    assert "autograder failed" in results_for(root, {BOT: EXACT})["output"]
    assert os.listdir(root / "results") == ["results.json"]
