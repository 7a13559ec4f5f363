"""What the solver says of positions, layouts and recorded games."""
