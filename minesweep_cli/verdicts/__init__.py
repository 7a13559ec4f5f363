"""Turns stored games into a `Report` or a `Comparison`: immutable values that every format can show."""
