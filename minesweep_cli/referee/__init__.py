"""Starts a controller, enforces its limits, and plays its games."""
