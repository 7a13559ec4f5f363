"""TileSwap is a separate puzzle, in which you swap neighbouring tiles until no row or column repeats a colour."""
