"""`--update`: a results file that grows."""

import os
import random
import shlex
import shutil
import time

import pytest
from helpers import LOSER, WINNER, by_name, easy_suite, sql, timeless, written_suite

UPDATE = ("--out", "r.db", "--update")
IN_ORDER = "def reveal(mines):\n    return [(False, y, x) for y in range(mines.rows) for x in range({})]\n"


def stored(shell, *options):
    return shell.json("report", "r.db", "--per-game", "--history", *options)


def wins(report):
    return {row["name"]: row["wins"] for row in report["controllers"]}


@pytest.fixture
def started(minesweep):
    minesweep.bot("ann/bot", WINNER)
    minesweep("run", "ann/bot", "--layouts", easy_suite(minesweep, 8), "--bot-seed", 3, *UPDATE)
    (minesweep.folder / "easy.yaml").unlink()
    return minesweep


def test_a_late_entry_plays_alone_on_the_files_layouts_and_settings(started):
    before = stored(started)["games"]
    done = started("tournament", started.bot("late", LOSER), *UPDATE)
    assert "8 games kept, 8 to play" in done.stderr and "late: 8 games to play; it is new" in done.stderr
    assert wins(stored(started)) == {"bot": 8, "late": 0} and stored(started)["games"][:8] == before
    assert "16 games kept, 0 to play" in started("tournament", *UPDATE).stderr
    assert wins(started.json("run", "ann/bot", *UPDATE, "--min-win-rate", 1)) == {"bot": 8}


def test_earlier_versions_are_kept_newest_first_and_can_be_named(started):
    for source in ("def reveal(mines):\n    return False, 0, 3 * (id(mines) > 0)", WINNER + "# again"):
        started.bot("ann/bot", source)
        started("run", "ann/bot", *UPDATE)
    assert wins(stored(started, "--min-win-rate", 1)) == {"bot": 8, "bot~1": 0, "bot~2": 8}
    assert wins(started.json("report", "r.db")) == {"bot": 8}
    assert (
        started.json("compare", "r.db", "r.db", "--controller", "bot~1", "--controller", "bot")["verdict"] == "better"
    )
    assert len(started.json("explain", "r.db", "-c", "bot~1")["losses"]) == 8
    assert "bot~1 on layout" in started("replay", "r.db", "-c", "bot~1").stdout
    started.bot("ann/bot", "def (")
    started("run", "ann/bot", *UPDATE, status=2)
    assert len(stored(started)["controllers"]) == 3


def test_a_namesake_is_never_filed_as_a_new_version(started):
    started.bot("bob/bot", LOSER)
    shutil.move(started.folder / "ann", started.folder / "away")
    assert "cannot tell whether" in started("run", "bob/bot", *UPDATE, status=2).stderr
    inside = type(started)(started.folder / "bob")
    assert "cannot tell whether" in inside("run", "bot", "--out", "../r.db", "--update", status=2).stderr
    assert "0 to play" in started("run", "away/bot", *UPDATE).stderr
    started("run", "bob/bot", *UPDATE)
    assert wins(stored(started)) == {"bot": 8, "bob/bot": 0}
    assert "0 to play" in started("tournament", "away/bot", "bob/bot", *UPDATE).stderr


def test_a_project_that_moves_with_its_file_is_still_matched(started):
    (started.folder / "moved").mkdir()
    for name in ("ann", "r.db"):
        shutil.move(started.folder / name, started.folder / "moved")
    started.bot("moved/ann/bot", LOSER)
    started("run", "moved/ann/bot", "--out", "moved/r.db", "--update")
    assert wins(started.json("report", "moved/r.db", "--history")) == {"bot": 0, "bot~1": 8}


@pytest.mark.parametrize(
    "option", [("--bot-seed", 0), ("--seed", 1), ("--move-timeout", 20), ("--fresh-process",), ("--shard", "1/2")]
)
def test_a_setting_that_could_change_a_stored_game_is_refused_by_name(started, option):
    before = (started.folder / "r.db").read_bytes()
    assert f"{option[0]} differs" in started("run", "ann/bot", *UPDATE, *option, status=2).stderr
    assert (started.folder / "r.db").read_bytes() == before


def test_more_games_give_what_a_new_run_gives(minesweep):
    for suite in ("beginner", "standard"):
        command = ("run", "single_point", "--per-game", "--games")
        minesweep(*command, 7, "--layouts", suite, "--out", "r.db", "--overwrite")
        grown = minesweep.json(*command, 20, "--repeat", 2, *UPDATE)
        assert timeless(grown) == timeless(
            minesweep.json(*command, 20, "--repeat", 2, "--layouts", suite, "--out", "r.db", "--resume")
        )
        assert timeless(grown) == timeless(minesweep.json(*command, 20, "--repeat", 2, "--layouts", suite))


def test_added_layouts_move_no_stored_game_and_who_lacks_them_is_unfinished(minesweep):
    minesweep("tournament", "exact", "single_point", "--layouts", "beginner", "--games", 6, *UPDATE)
    before = stored(minesweep)["games"]
    minesweep("run", "single_point", "--layouts", "expert", *UPDATE)
    lines = minesweep("run", "single_point", "--games", 9, *UPDATE).stdout.splitlines()
    report = stored(minesweep)
    assert report["games"][:12] == before
    assert [game["layout"] for game in report["games"][11:]][::3] == [
        "6",
        "expert/3",
        "expert/6",
        "beginner/9",
        "expert/9",
    ]
    assert [(row["name"], row["rank"], row["missing_games"]) for row in report["controllers"]] == [
        ("exact", 1, 12),
        ("single_point", 2, 0),
    ]
    assert "exact lacks 12 games" in minesweep("report", "r.db", "--min-win-rate", 0, status=1).stdout
    assert lines[-5].partition(": ")[2] in minesweep(*shlex.split(lines[-4])[1:]).stdout
    for name in ("6", "beginner/6"):
        assert 'layout "6"' in minesweep("replay", "r.db", "-c", "exact", "--layout", name).stdout
        assert (
            timeless(minesweep.json("run", "exact", "--layouts", "r.db", "--only", name, "--per-game"))
            == timeless(report)[5:6]
        )


def test_a_suite_that_was_edited_is_refused_and_one_that_was_extended_grows(started):
    written_suite(started, ["*..."] * 8, "easy.yaml")
    assert "not those that were played" in started("run", "ann/bot", "--layouts", "easy.yaml", *UPDATE, status=2).stderr
    assert wins(started.json("run", "ann/bot", "--layouts", easy_suite(started, 10), *UPDATE)) == {"bot": 10}


def test_retry_faults_plays_them_again_under_raised_limits(minesweep):
    for name in ("slow", "absent"):
        minesweep.bot(
            name, "import time\ndef reveal(mines):\n    time.sleep(0.25 * (mines.cols == 3))\n    return False, 0, 0"
        )
    suites = ("--layouts", written_suite(minesweep, ["..*"] * 6), "--layouts", easy_suite(minesweep, 2))
    assert wins(minesweep.json("tournament", "slow", "absent", *suites, "--move-timeout", 0.1, *UPDATE))["slow"] == 2
    assert "differs" in minesweep("run", "slow", *UPDATE, "--retry-faults", "--move-timeout", 0.05, status=2).stderr
    done = minesweep("tournament", "slow", *UPDATE, "--retry-faults", "--move-timeout", 5)
    assert (
        "6 faults to retry" in done.stderr
        and "slow was retried under limits of its own: --move-timeout 5." in done.stdout
    )
    assert wins(stored(minesweep)) == {"slow": 8, "absent": 2} and not by_name(stored(minesweep))["slow"]["withdrawn"]
    shutil.copytree(minesweep.folder / "slow", minesweep.folder / "late")
    assert wins(minesweep.json("tournament", "late", *UPDATE)) == {"slow": 8, "absent": 2, "late": 2}
    more = ("--layouts", written_suite(minesweep, ["*..", "..*"], "more.yaml"))
    assert wins(minesweep.json("tournament", "slow", "late", *more, *UPDATE)) == {"slow": 9, "absent": 2, "late": 2}
    assert "--move-timeout 5 --only" in minesweep("report", "r.db", "-c", "slow").stdout
    assert "--move-timeout 0.1 --only" in minesweep("report", "r.db", "-c", "late").stdout


def test_an_update_that_names_no_layouts_adds_none(minesweep):
    for suite, games in (("beginner", 60), ("intermediate", 7), ("beginner", 80)):
        minesweep("run", "random_pick", "--layouts", suite, "--games", games, *UPDATE)
    for more in ((), ("--layouts", "intermediate")):
        assert minesweep.json("run", "exact", *more, *UPDATE)["controllers"][0]["games"] == 87


def test_a_file_of_several_suites_grows_into_what_a_new_run_plays(minesweep):
    def games(report):
        return sorted((game["layout"], game["outcome"], game["moves"]) for game in report["games"])

    command = ("run", "single_point", "--layouts", "beginner", "--layouts", "intermediate", "--per-game", "--games")
    minesweep(*command, 6, *UPDATE)
    assert games(minesweep.json(*command, 12, *UPDATE)) == games(minesweep.json(*command, 12))


def test_playing_more_boards_earns_no_rank(minesweep):
    bots = minesweep.bot("winner", WINNER), minesweep.bot("loser", LOSER)
    minesweep("tournament", *bots, "--layouts", easy_suite(minesweep, 20), "--games", 10, *UPDATE)
    minesweep("run", "loser", "--games", 20, *UPDATE)
    report = stored(minesweep)
    assert [(row["name"], row["rank"]) for row in report["controllers"]] == [("winner", 1), ("loser", 2)]
    assert not report["complete"]


def test_an_entry_with_few_games_leaves_the_order_of_the_others(minesweep):
    minesweep.bot("narrow", "def reveal(mines):\n    return False, 0, 4 * (mines.cols == 5)")
    minesweep.bot("wide", "def reveal(mines):\n    return False, 0, 3 * (mines.cols == 4)")
    suite = written_suite(minesweep, ["...*"] * 2 + ["....*"] * 8)
    minesweep("tournament", "narrow", "wide", minesweep.bot("late", LOSER), "--layouts", suite, *UPDATE)
    sql(minesweep.folder / "r.db", "DELETE FROM games WHERE controller = 2 AND position > 2")
    assert list(wins(stored(minesweep))) == ["wide", "narrow", "late"]


def test_each_pair_keeps_the_verdict_of_its_own_sequential_test(minesweep):
    for name, source in (("base", WINNER), ("other", WINNER + "# other"), ("third", WINNER + "# third")):
        minesweep.bot(name, source)
    minesweep.bot("worse", "def reveal(mines):\n    return False, 0, 3 * (mines.rows % 8 == 0)")

    def read(candidate, baseline="base"):
        names = ("--controller", baseline, "--controller", candidate)
        result = minesweep.json("compare", "r.db", "r.db", *names, status=1)
        return result["verdict"], result["layouts"], result["complete"]

    suite = ("--layouts", easy_suite(minesweep, 300))
    minesweep("compare", "base", "worse", *suite, "--sequential", *UPDATE, status=1)
    first = read("worse")
    minesweep("compare", "base", "other", "--sequential", "--margin", 0.3, *UPDATE)
    minesweep("compare", minesweep.bot("twin", WINNER), "worse", "--sequential", "--margin", 0.5, *UPDATE)
    assert first[0] == "worse" and read("worse") == first
    assert not read("worse", baseline="other")[2] and not stored(minesweep)["complete"]
    assert minesweep.json("compare", "base", "third", *UPDATE)["layouts"] == 300


def test_a_comparison_with_a_file_is_updated_again_and_follows_that_file(minesweep):
    minesweep("run", "exact", "--layouts", "beginner", "--games", 8, "--out", "base.db")
    command = ("compare", "base.db", "champion", *UPDATE)
    assert [minesweep.json(*command)["layouts"] for _ in range(2)] == [8, 8]
    minesweep("run", "exact", "--layouts", "intermediate", "--games", 3, "--out", "base.db", "--update")
    assert minesweep.json(*command)["layouts"] == 11
    minesweep("run", "exact", "--games", 2, "--out", "base.db", "--overwrite")
    assert "holds other layouts" in minesweep(*command, status=2).stderr
    assert "give it alone" in minesweep("run", "exact", "--layouts", "r.db", "--layouts", "expert", status=2).stderr


def test_a_file_stands_in_for_a_controller_in_a_comparison(started):
    started.bot("new", LOSER)
    before = (started.folder / "r.db").read_bytes()
    assert started.json("compare", "r.db", "new", status=1)["verdict"] == "worse"
    assert started.json("compare", "new", "r.db", "--sequential")["verdict"] == "better"
    assert "--bot-seed differs" in started("compare", "r.db", "new", "--bot-seed", 0, status=2).stderr
    started("compare", "r.db", "new", "--out", "r.db", "--overwrite", status=2)
    assert (started.folder / "r.db").read_bytes() == before
    started("compare", "r.db", "new", *UPDATE, status=1)
    assert wins(stored(started)) == {"bot": 8, "new": 0}


def test_a_sequential_comparison_goes_on_when_its_file_grows(minesweep):
    command = ("compare", "single_point", "exact", "--layouts", "beginner", "--sequential", "--games")
    assert minesweep.json(*command, 8, *UPDATE)["layouts"] == 8
    assert minesweep.json(*command, 5000, *UPDATE)["differing"] == minesweep.json(*command, 5000)["differing"]
    assert stored(minesweep)["complete"]


def test_two_files_are_compared_on_the_boards_that_they_share(minesweep):
    minesweep("run", "exact", "--layouts", "standard", "--layouts", "beginner", "--games", 30, "--out", "a.db")
    for name, more in (("b", ()), ("other", ("--seed", 99))):
        minesweep("run", "single_point", "--layouts", "beginner", "--games", 40, *more, "--out", f"{name}.db")
    assert "the 30 that they share" in minesweep("compare", "b.db", "a.db", status=2).stderr
    report = minesweep.json("compare", "b.db", "a.db", "--allow-incomplete")
    direct = minesweep.json("compare", "single_point", "exact", "--layouts", "beginner", "--games", 30)
    assert (report["difference"], report["left_out"]) == (direct["difference"], {"baseline": 10, "candidate": 30})
    assert "Left out" in minesweep("compare", "b.db", "a.db", "--allow-incomplete").stdout
    assert "different layouts" in minesweep("compare", "other.db", "a.db", "--allow-incomplete", status=2).stderr


def test_values_of_variables_are_compared_and_never_stored(minesweep):
    def play(value, *more, **options):
        return minesweep(
            "run", "exact", "--games", 4, "--env", "KEY", *more, env=os.environ | {"KEY": value}, **options
        )

    play("first secret", "--shard", "1/2", "--out", "1.db")
    play("other secret", "--shard", "2/2", "--out", "2.db")
    assert b"secret" not in (minesweep.folder / "1.db").read_bytes().replace(b'"secret":false', b"")
    assert "--env KEY" in minesweep("merge", "1.db", "2.db", "--out", "r.db", status=2).stderr
    minesweep("merge", "1.db", "2.db", "--out", "r.db", "--ignore-env", "KEY")
    assert "Warning: --env KEY" in play("third", "--out", "r.db", "--resume").stderr
    assert "--ignore-env KEY" in play("third", *UPDATE, status=2).stderr
    play("third", *UPDATE, "--ignore-env", "KEY")
    play("third", *UPDATE)


def test_shards_are_updated_one_by_one_and_merged(minesweep):
    def play(shard, *more):
        minesweep("tournament", "bot", "single_point", *more, "--out", f"{shard}.db", "--update")

    minesweep.bot("bot", IN_ORDER.format(9))
    for shard in (1, 2):
        play(shard, "--layouts", "beginner", "--games", 5, "--shard", f"{shard}/2")
    minesweep.bot("bot", IN_ORDER.format("8, -1, -1"))
    play(1, "--games", 11)
    assert "different runs" in minesweep("merge", "1.db", "2.db", "--out", "r.db", status=2).stderr
    play(2, "--games", 11, "--cluster", "local")
    minesweep("merge", "1.db", "2.db", "--out", "r.db")
    fresh = minesweep.json("tournament", "single_point", "bot", "--layouts", "beginner", "--games", 11, "--per-game")
    assert timeless(minesweep.json("report", "r.db", "--per-game")) == timeless(fresh)
    assert by_name(stored(minesweep))["bot~1"]["games"] == 5


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_our_own_reports_never_change_a_controllers_identity(minesweep, encoding):
    bot = minesweep.bot("bot", LOSER)
    minesweep("run", "bot", "--layouts", easy_suite(minesweep, 2), *UPDATE)
    formats = [("--format", name) for name in ("table", "json", "csv", "markdown", "junit", "html")]
    commands = [
        (*command, *each)
        for command in (("report", "r.db", "--per-game"), ("compare", "r.db", "r.db"))
        for each in formats
    ]
    commands += [
        ("explain", "r.db"),
        ("explain", "r.db", *formats[1]),
        ("replay", "r.db"),
        ("report", "r.db", *formats[2]),
    ]
    for number, command in enumerate(commands if encoding == "utf-16" else commands[:3]):
        (bot / f"{number}.txt").write_text(minesweep(*command).stdout, encoding=encoding, newline="\r\n")
    assert "0 to play" in minesweep("run", "bot", *UPDATE).stderr
    minesweep.write("bot/table.csv", "name,weight\n")
    assert "has changed" in minesweep("run", "bot", *UPDATE).stderr


def test_the_solvers_version_is_part_of_the_identity_of_those_who_import_it(monkeypatch):
    from minesweep_cli.controllers import files, identity
    from minesweep_cli.controllers.finding import Finder

    def digests():
        found = Finder(print).each(["exact", "single_point"])
        return [identity.identify(files.with_files(each, files.Bounds({}))).digest for each in found]

    before = digests()
    monkeypatch.setattr(identity, "SOLVER_VERSION", identity.SOLVER_VERSION + 1)
    assert [old == new for old, new in zip(before, digests(), strict=True)] == [False, True]


def test_an_edit_during_a_run_stops_it_before_a_mixed_game_is_stored(minesweep):
    minesweep.bot(
        "bot",
        "import time\nfrom helper import X\ndef reveal(mines):\n    print(1); time.sleep(0.05)\n    return False, 0, X",
    )
    minesweep.write("bot/helper.py", "X = 0")
    with minesweep.start(
        "run", "bot", "--layouts", easy_suite(minesweep, 500), "--fresh-process", "-v", *UPDATE
    ) as runner:
        assert any(line.startswith("---") for line in runner.stderr)
        minesweep.write("bot/helper.py", "X = 3")
        _, err = runner.communicate(timeout=60)
    assert runner.returncode == 2 and "helper.py: changed during the run" in err
    assert set(stored(minesweep)["controllers"][0]["outcomes"]) == {"won"}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.slow
def test_no_sequence_of_updates_and_kills_loses_doubles_or_misfiles_a_game(minesweep, seed):
    """Each version answers with its own mark for its second move, so every stored game shows who played it."""
    rng, versions, games, suites, kept = random.Random(seed), {}, 30, ["beginner"], set()

    def write(name):
        versions[name] = versions.get(name, 0) + 1
        move = f"'{name} {versions[name]}' if mines.changed else time.sleep(0.01) or (False, 0, 0)"
        minesweep.bot(name, f"import time\ndef reveal(mines):\n    return {move}")

    def command(names):
        return "tournament", *names, *(word for suite in suites for word in ("--layouts", suite)), "--games", games

    write("a")
    minesweep(*command("a"), *UPDATE)
    for _ in range(5):
        write(rng.choice("abc"))
        games += rng.choice((0, 15))
        suites = rng.choice((suites, ["beginner", "expert"]))
        with minesweep.start(*command(rng.sample(sorted(versions), rng.randint(1, len(versions)))), *UPDATE) as runner:
            runner.stderr.readline()
            time.sleep(rng.random())
            runner.kill()
        now = [(game["reason"], game["suite"], game["layout"], game["seconds"]) for game in stored(minesweep)["games"]]
        assert kept <= set(now) and len(set(now)) == len(now)
        kept = set(now)
    minesweep(*command(sorted(versions)), *UPDATE)
    marks = {}
    for game in stored(minesweep)["games"]:
        marks.setdefault(game["controller"], set()).update(filter(None, [game["reason"]]))
    assert all(len(each) <= 1 for each in marks.values())
    assert all(f"'{name} {version}'" in marks[name].pop() for name, version in versions.items())

    def essence(report):
        return sorted(
            (g["controller"], g["suite"], g["layout"].split("/")[-1], g["outcome"], g["moves"]) for g in report["games"]
        )

    fresh = minesweep.json(*command(sorted(versions)), "--per-game")
    assert essence(minesweep.json("report", "r.db", "--per-game")) == essence(fresh)


def test_a_pair_that_a_resumed_tournament_finishes_is_no_longer_judged_by_its_sequential_test(minesweep):
    minesweep.bot("ann", WINNER)
    minesweep.bot("bob", WINNER)
    suite = ("--layouts", easy_suite(minesweep, 20))
    minesweep("compare", "ann", "bob", *suite, "--sequential", "--margin", 0.3, *UPDATE)
    minesweep("run", minesweep.bot("cy", WINNER), *UPDATE)
    minesweep("tournament", "ann", "bob", "cy", *suite, "--out", "r.db", "--resume")
    assert minesweep.json("compare", "r.db", "r.db", "--controller=ann", "--controller=bob")["layouts"] == 20
