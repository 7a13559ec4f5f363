"""These tests cover the Gymnasium environment, and the example that trains a policy in it."""

import copy
import pickle
import shutil
import subprocess
import sys
import textwrap
from importlib.util import find_spec
from itertools import islice

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from helpers import BEST_ISOLATION, ROOT

from minesweep_cli.errors import InputError
from minesweep_cli.game.view import View
from minesweep_cli.layouts.finding import find_suites

ID = "minesweep_cli.gym:Minesweep-v0"


@pytest.mark.parametrize("layouts", ["beginner", "expert", "standard"])
def test_it_passes_gymnasiums_own_check(layouts):
    env = gymnasium.make(ID, layouts=layouts, render_mode="ansi")
    check_env(env.unwrapped)
    board, _ = env.reset(seed=1)
    assert (board.dtype, board.shape) == (np.int8, (16, 30) if layouts == "expert" else (9, 9))


def test_it_plays_by_our_rules(minesweep):
    suite = minesweep.write("s.yaml", "opened: [[0, 0]]\ngrid: ['.*...']")
    env = gymnasium.make(ID, layouts=suite, render_mode="ansi", max_ignored=2)
    first, info = env.reset()
    assert (info["action_mask"].tolist(), env.render()) == ([0, 1, 1, 1, 1], "1????\n")
    board, *ending, info = env.step(4)
    assert (board.tolist(), ending, info["cleared"]) == ([[1, -1, 1, 0, 0]], [1, True, False], 1)
    assert first.tolist() == [[1, -1, -1, -1, -1]]
    for actions, outcome in (([1], "mine"), ([0, 0], "stalled")):
        env.reset()
        _, reward, over, _, info = [env.step(action) for action in actions][-1]
        assert (reward, over, info["outcome"]) == (0, True, outcome)


@pytest.mark.parametrize("mode", ["sync", "async"])
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_it_works_in_vectors(mode):
    envs = gymnasium.make_vec(ID, num_envs=2, vectorization_mode=mode, layouts="beginner")
    _, info = envs.reset(seed=3)
    ended = 0
    for _ in range(40):
        boards, _, over, _, info = envs.step(info["action_mask"].argmax(axis=1))
        assert (info["action_mask"] == (boards.reshape(2, -1) < 0)).all()
        ended += over.sum()
    envs.close()
    assert ended > 4


@pytest.mark.parametrize("layouts", ["beginner", "standard"])
def test_training_boards_are_not_the_bundled_ones(layouts):
    bundled = {frozenset(layout.mines) for _, layout in islice(find_suites(layouts)[0].layouts(), 1000)}
    env = gymnasium.make(ID, layouts=layouts).unwrapped
    drawn = set()
    for seed in range(100):
        env.reset(seed=seed)
        drawn.add(frozenset(env._game.mines))
    assert len(drawn) == 100 and not drawn & bundled


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_in_mid_game_plays_on_like_the_original(duplicate):
    def step(env, action):
        board, reward, is_over, _, info = env.step(action)
        return board.tolist(), reward, is_over, info["cleared"], info["outcome"]

    chance, outcomes = np.random.default_rng(1), set()
    env = gymnasium.make(ID, max_ignored=3)
    for seed in range(60):
        env.reset(seed=seed)
        for action in chance.integers(0, 20, 8):
            twin = duplicate(env)
            *_, outcome = result = step(env, action)
            assert step(twin, action) == result
            outcomes.add(outcome)
    assert outcomes >= {"", "mine", "stalled"}


@pytest.mark.parametrize("rule", ["safe", "opening", "any"])
def test_the_board_may_be_given_as_arguments(rule):
    env = gymnasium.make(ID, rows=4, cols=6, mines=9, first_click=rule)
    firsts = set()
    for seed in range(60):
        board, info = env.reset(seed=seed)
        assert (board.shape, len(env.unwrapped._game.mines), info["first_click"]) == ((4, 6), 9, rule)
        firsts.add(int(env.step(7)[0][1, 1]))
    assert (-1 in firsts, firsts == {0}) == (rule == "any", rule == "opening")


def test_a_suite_takes_another_first_click():
    env = gymnasium.make(ID, layouts="expert", first_click="opening")
    for seed in range(10):
        env.reset(seed=seed)
        assert env.step(0)[0][0, 0] == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"layouts": "expert", "mines": 5}, "layouts and mines"),
        ({"rows": 0}, "rows is 0"),
        ({"cols": "9"}, "cols is '9'"),
        ({"mines": -1}, "mines is -1"),
        ({"rows": 3, "cols": 3}, "at most 8 mines, not 10"),
        ({"rows": 4, "cols": 4, "first_click": "opening"}, "at most 7 mines, not 10"),
        ({"first_click": "save"}, "first_click is 'save'"),
        ({"layouts": "standard", "first_click": "safe"}, "first_click changes nothing"),
    ],
)
def test_wrong_arguments_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        gymnasium.make(ID, **arguments)


def test_action_masks_tell_the_hidden_cells():
    env = gymnasium.make(ID, rows=np.int64(5), cols=7, mines=6)
    env.reset(seed=1)
    board, *_ = env.step(0)
    masks = env.action_masks()
    assert masks.dtype == bool and masks.tolist() == (board.ravel() < 0).tolist() and not masks.all()


def test_a_picture_has_a_different_tile_for_each_thing_that_a_cell_can_show():
    env = gymnasium.make(ID, rows=6, cols=10, mines=25, render_mode="rgb_array")
    check_env(env.unwrapped)
    tiles = {}
    for seed in range(100):
        env.reset(seed=seed)
        board, *_ = env.step(24)
        picture = env.render()
        assert (picture.shape, picture.dtype) == ((6 * 16, 10 * 16, 3), np.uint8)
        for (y, x), shown in np.ndenumerate(board):
            tiles.setdefault(picture[16 * y : 16 * y + 16, 16 * x : 16 * x + 16].tobytes(), set()).add(shown)
    assert all(len(shown) == 1 for shown in tiles.values())
    assert len(tiles) == len(set.union(*tiles.values())) > 7


def test_a_suite_of_several_sizes_is_refused():
    with pytest.raises(InputError, match="one size"):
        gymnasium.make(ID, layouts="patterns")


def test_a_controller_sees_the_same_array():
    env = gymnasium.make(ID, layouts="standard").unwrapped
    board, _ = env.reset(seed=5)
    seen = View(9, 9, 10).update(env._game.changes).to_numpy()
    assert seen.dtype == board.dtype and (seen == board).all()


@pytest.mark.slow
def test_the_example_trains_and_beats_random_pick(minesweep):
    folder = shutil.copytree(ROOT / "examples/policy", minesweep.folder / "policy")
    subprocess.run([sys.executable, "train.py"], cwd=folder, check=True, capture_output=True)
    comparison = minesweep.json("compare", "random_pick", "policy", "--layouts", "beginner", "--games", 200)
    assert comparison["verdict"] == "better"


needs_trainers = pytest.mark.skipif(not find_spec("sb3_contrib"), reason="needs the extra `trainers`")


@pytest.mark.slow
@needs_trainers
def test_stable_baselines_makes_it_by_name():
    code = f"""
        from stable_baselines3 import PPO
        from stable_baselines3.common.env_util import make_vec_env
        assert PPO("MlpPolicy", "{ID}", n_steps=64).learn(64).num_timesteps == 64
        envs = make_vec_env("{ID}", n_envs=4)
        envs.reset()
        assert envs.render().shape == (2 * 9 * 16, 2 * 9 * 16, 3)
        """
    subprocess.run([sys.executable, "-c", textwrap.dedent(code)], check=True)


@pytest.mark.slow
@needs_trainers
def test_a_policy_of_maskable_ppo_enters_a_tournament(minesweep):
    folder = shutil.copytree(ROOT / "examples/ppo", minesweep.folder / "ppo")
    subprocess.run([sys.executable, "train.py"], cwd=folder, check=True, capture_output=True)
    report = minesweep.json("tournament", "ppo", "random_pick", "--layouts", "ppo/small.yaml", *BEST_ISOLATION)
    ppo, random_pick = report["controllers"]
    assert (ppo["name"], ppo["rank"], random_pick["rank"]) == ("ppo", 1, 2)
    assert ppo["outcomes"]["won"] + ppo["outcomes"]["mine"] == ppo["games"]
