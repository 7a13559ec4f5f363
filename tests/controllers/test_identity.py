"""A controller's identity keeps the form in which results files store it."""

import pytest

from minesweep_cli.controllers import files, identity
from minesweep_cli.controllers.finding import Finder
from minesweep_cli.controllers.identity import identify
from minesweep_cli.controllers.sources import imported_names

USES_OUR_SOLVER = "# café\nfrom minesweep_cli import solver\n"


def identity_of(source):
    [controller] = Finder(print).each([str(source)])
    return identify(files.with_files(controller, files.Bounds({})))


@pytest.mark.parametrize(
    ("encoding", "digest"),
    [("utf-8", "be9ae93b61c7"), ("utf-16", "70eddebd410f"), ("cp1252", "1154cdc9151e")],
)
def test_the_digest_covers_our_solver_however_the_import_was_saved(minesweep, monkeypatch, encoding, digest):
    """These digests are those of the solver's first version, which older results files hold."""
    bot = minesweep.bot("bot", "")
    (bot / "minesweeper_controller.py").write_bytes(USES_OUR_SOLVER.encode(encoding))
    assert not identity_of(bot).digest.startswith(digest)
    monkeypatch.setattr(identity, "SOLVER_VERSION", 1)
    assert identity_of(bot).digest.startswith(digest)


def test_version_1_knows_a_controller_by_one_digest_unless_it_has_parameters_or_todays_solver():
    assert len(identity_of("single_point").version_1_digest) == 64
    assert identity_of("single_point:depth=2").version_1_digest == ""
    assert identity_of("champion").version_1_digest == ""


def test_a_name_that_is_imported_from_a_module_is_not_taken_for_a_package(tmp_path):
    source = "from minesweep_cli import Cell, yaml\nfrom . import click\nimport os.path as p, numpy\n__import__('rich')"
    (tmp_path / "bot.py").write_text(source)
    assert imported_names([tmp_path / "bot.py"]) == ["minesweep_cli", "os", "numpy", "rich"]


@pytest.mark.parametrize(
    ("command", "first_line"),
    [("./bot", "#!/usr/bin/env python3\n"), ("python -u bot", ""), ("python3 ./bot", "")],
)
def test_the_digest_covers_our_solver_in_a_script_without_a_suffix(minesweep, monkeypatch, command, first_line):
    minesweep.write("bot/bot", first_line + USES_OUR_SOLVER)
    bot = minesweep.write("bot/minesweeper_controller.yaml", f"command: {command}\n").parent
    today = identity_of(bot).digest
    monkeypatch.setattr(identity, "SOLVER_VERSION", 1)
    assert identity_of(bot).digest != today
