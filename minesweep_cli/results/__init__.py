"""The results file: its format, reading it, writing it, merging shards, and migrating older versions."""
