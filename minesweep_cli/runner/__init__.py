"""Prepares a run from its options, and plays its games into a store."""
