"""Reads, generates and writes suites of layouts. A layout is one board with its mines."""
