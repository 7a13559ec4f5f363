"""Intervals, tests and ranking, as pure functions of numbers. The unit is the layout: repeats are not new evidence."""
