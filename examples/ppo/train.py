"""Trains MaskablePPO on small boards, and saves the policy beside the controller."""

from pathlib import Path

from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

board = {"rows": 4, "cols": 4, "mines": 2, "first_click": "safe"}
envs = make_vec_env("minesweep_cli.gym:Minesweep-v0", n_envs=16, seed=1, env_kwargs=board)
model = MaskablePPO("MlpPolicy", envs, n_steps=128, batch_size=256, learning_rate=2e-3, seed=1)
model.learn(100_000)
model.save(Path(__file__).with_name("policy.zip"))
