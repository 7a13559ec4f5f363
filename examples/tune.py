"""Tunes one parameter of a bot with Optuna, and confirms the best value on new boards.

    pip install optuna
    python examples/tune.py
    python examples/tune.py --bot mybot --parameter depth --range 1 6 --whole

Every value plays the same boards as the bot's default does, and scores its gain in win rate with luck taken out. The
best of many scores is too high, since it was partly chosen for its luck. So only the games on a new seed decide.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import optuna

from minesweep_cli import api

EXAMPLE_BOT = Path(__file__).with_name("tunable")


def read_arguments():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bot", default=str(EXAMPLE_BOT), help="the bot to tune")
    parser.add_argument("--parameter", default="penalty", help="the name of its parameter")
    parser.add_argument("--range", nargs=2, type=float, default=(0, 0.1), metavar=("LOW", "HIGH"))
    parser.add_argument("--whole", action="store_true", help="try only whole numbers")
    parser.add_argument("--layouts", default="beginner", help="a generated suite")
    parser.add_argument("--trials", type=int, default=15, help="how many values to try")
    parser.add_argument("--games", type=int, default=2000, help="for each value, and 5 times that to confirm")
    parser.add_argument("--seed", type=int, default=100, help="for the search; the confirmation takes the next seed")
    args = parser.parse_args()
    if args.trials < 1 or args.range[0] > args.range[1]:
        parser.error("give --trials of 1 or more, and --range with the lower end first")
    return args


def setting_of(args, value):
    """Return the parameter with a value, as in depth=3."""
    return f"{args.parameter}={value}" if args.whole else f"{args.parameter}={value:g}"


def bot_with(args, setting):
    """Return the bot with a setting, as in mybot:depth=3. The bot may have other settings already."""
    separator = "," if "=" in Path(args.bot).name else ":"
    return args.bot + separator + setting


def search(args, results_file):
    """Return the setting that gains most over the bot's default, whose games are played once into `results_file`."""
    api.tournament(args.bot, args.layouts, games=args.games, seed=args.seed, out=results_file)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=args.seed % 2**32))
    low, high = args.range
    for _ in range(args.trials):
        trial = study.ask()
        if args.whole:
            value = trial.suggest_int(args.parameter, int(low), int(high))
        else:
            value = trial.suggest_float(args.parameter, low, high)
        setting = setting_of(args, value)
        gain = api.compare(results_file, bot_with(args, setting), adjust_luck=True)["difference"]
        study.tell(trial, gain)
        print(f"{setting}: {100 * gain:+.2f} points", flush=True)
    return setting_of(args, study.best_params[args.parameter])


def confirm(args, setting):
    """Compare the setting with the bot's default on boards that the search has not seen, and print the verdict."""
    boards = {"layouts": args.layouts, "games": 5 * args.games, "seed": args.seed + 1}
    result = api.compare(args.bot, bot_with(args, setting), adjust_luck=True, **boards)
    low, high = (100 * end for end in result["difference_ci"])
    print(f"\nBest in the search: {setting}")
    print(f"On new boards: {100 * result['difference']:+.2f} points (95% interval {low:+.2f} to {high:+.2f})")
    if result["verdict"] == "better":
        print("Confirmed: it wins more than the default.")
    elif result["verdict"] == "worse":
        print("Not confirmed: it wins less than the default. Keep the default.")
    else:
        print("Not confirmed: any gain may be chance. Keep the default, or raise --games.")


def main():
    args = read_arguments()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        with tempfile.TemporaryDirectory() as folder:
            best = search(args, Path(folder) / "default.db")
        confirm(args, best)
    except api.InputError as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
