"""Keeps games, and sums them up."""
