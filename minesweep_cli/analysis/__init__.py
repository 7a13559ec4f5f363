"""This package uses the solver to explain positions, layouts and recorded games."""
