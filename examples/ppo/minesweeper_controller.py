"""Plays the policy that `python train.py` saves. It knows only the size of board that it was trained on."""

from pathlib import Path

from sb3_contrib import MaskablePPO

model = MaskablePPO.load(Path(__file__).with_name("policy.zip"), device="cpu")


def reveal(mines):
    board = mines.to_numpy()
    action, _ = model.predict(board, action_masks=board.ravel() < 0, deterministic=True)
    return False, *divmod(int(action), mines.cols)
