"""The results file, and what its games add up to: a leaderboard or a comparison."""
