"""A run from end to end: its options, its plan, and the scheduling of its batches."""
