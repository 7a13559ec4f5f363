"""This package finds, names, identifies and builds controllers (bots). It never runs a controller's code."""
