"""Defines the format of a results file, and reads, writes, merges and migrates such files."""
