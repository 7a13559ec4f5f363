import compileall
import json
import re
import signal
import subprocess
import sys
import textwrap

import pytest
from helpers import ROOT
from hypothesis import settings

from minesweep_cli.worker import sandbox

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


def pytest_configure(config):
    """Under PYTHONDONTWRITEBYTECODE, each of the thousands of child processes would compile the package anew."""
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job would pass on "ignore"
    if not hasattr(config, "workerinput"):
        compileall.compile_dir(ROOT / "minesweep_cli", quiet=1)


def without_fallback_notice(told):
    """On a machine with no sandbox, every run says so before it plays."""
    return re.sub(r"(?m)^No sandbox, as .*\n", "", told) if sandbox.unavailable() else told


class Shell:
    """Runs the real command in an empty folder."""

    command = (sys.executable, "-m", "minesweep_cli")

    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *args, status=0, input="", **options):
        done = subprocess.run(
            [*self.command, *map(str, args)],
            cwd=self.folder,
            input=input,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
            **options,
        )
        done.stderr = without_fallback_notice(done.stderr)
        assert done.returncode == status, done.stdout + done.stderr
        assert "minesweep_cli/" not in done.stderr, "a traceback of ours reached the user:\n" + done.stderr
        return done

    def json(self, *args, **options):
        return json.loads(self(*args, "--format", "json", **options).stdout)

    def start(self, *args, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        return subprocess.Popen([*self.command, *map(str, args)], cwd=self.folder, **pipes | options)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    def bot(self, name, source):
        return self.write(f"{name}/minesweeper_controller.py", source).parent


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def minesweep(tmp_path):
    return Shell(tmp_path)
