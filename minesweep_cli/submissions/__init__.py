"""Implements `minesweep collect`, which unpacks a course site's download into a folder for each person."""
