"""TileSwap, a puzzle of its own: swap neighbouring tiles until no row or column repeats a colour."""
