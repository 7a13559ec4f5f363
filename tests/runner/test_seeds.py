import random

import pytest
from helpers import WINNER, easy_suite, sql, timeless

from minesweep_cli import api

RUN = ("run", "single_point", "--layouts", "beginner", "--games", 20, "--per-game")


def test_a_random_seed_gives_new_boards_and_is_read_back_from_the_file(minesweep):
    whole = timeless(minesweep.json(*RUN, "--seed", "random", "--out", "r.db"))
    assert whole != timeless(minesweep.json(*RUN, "--seed", "random"))
    for more in (("--seed", "random", "--resume"), ("--resume",), ("--seed", "random", "--update")):
        sql(minesweep.folder / "r.db", "DELETE FROM games WHERE position > 3")
        assert timeless(minesweep.json(*RUN, "--out", "r.db", *more)) == whole
    assert (
        timeless(minesweep.json("run", "single_point", "--layouts", "r.db", "--only", "#7", "--per-game")) == whole[6:7]
    )
    assert "each shard" in minesweep(*RUN, "--seed", "random", "--shard", "1/2", status=2).stderr


def test_generate_takes_a_random_seed_and_writes_it_down(minesweep):
    first, second = (minesweep("layouts", "generate", "--seed", "random").stdout for _ in range(2))
    assert first != second and minesweep(*first.splitlines()[0].split()[2:]).stdout == first


def test_a_tournament_of_several_peoples_bots_says_when_its_boards_can_be_known(minesweep):
    bots = minesweep.bot("ann", WINNER), minesweep.bot("bob", WINNER)
    for name, seed in (("small", 7), ("secret", "random")):
        minesweep.write(f"{name}.yaml", minesweep("layouts", "generate", "--seed", seed).stdout)

    def told(*options, who=bots):
        lines = [
            line
            for line in minesweep("tournament", *who, "--games", 1, *options).stderr.splitlines()
            if "Warning" in line
        ]
        assert len(lines) <= 1
        return "predict" in "".join(lines)

    assert told() and told("--layouts", "small.yaml") and told("--layouts", "beginner", "--seed", 9)
    assert not told("--layouts", "beginner", "--seed", "random") and not told(who=(bots[0], "exact"))
    assert not told("--layouts", "secret.yaml", "--repeat", 2)


@pytest.mark.parametrize("seed", [3, "random"])
def test_a_seed_that_can_change_nothing_is_refused(minesweep, seed):
    minesweep.write("late.yaml", "layouts: [{grid: ['..*']}, {generate: {count: 2}}]")
    minesweep("run", "exact", "--layouts", "patterns", "--games", 1, "--out", "r.db")
    for command in (
        ("run", "exact", "--layouts", "patterns"),
        ("run", "exact", "--layouts", "late.yaml", "--games", 1),
        ("compare", "r.db", "exact", "--layouts", "patterns", "--games", 1),
        ("layouts", "show", "patterns"),
    ):
        assert "--seed changes nothing" in minesweep(*command, "--seed", seed, status=2).stderr
    minesweep("run", "exact", "--layouts", "late.yaml", "--seed", seed)


def test_the_python_call_leaves_its_callers_randomness_and_takes_only_its_own_options(minesweep, monkeypatch):
    numpy = pytest.importorskip("numpy.random")
    before = random.getstate(), numpy.get_state()[1].tolist()
    api.tournament("random_pick", games=2, isolation="none")
    assert (random.getstate(), numpy.get_state()[1].tolist()) == before
    monkeypatch.setenv("COLUMN", "0")
    bot = minesweep.bot("bot", "import os\ndef reveal(mines):\n    return False, 0, int(os.environ['COLUMN'])")
    assert api.tournament(bot, minesweep.folder / easy_suite(minesweep, 1), env="COLUMN")["controllers"][0]["wins"] == 1
    for option in ("margin", "verbose", "no_such"):
        with pytest.raises(api.InputError, match=option):
            api.tournament("exact", **{option: 0.1})
