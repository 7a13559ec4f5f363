"""A module for each interface of Python controllers. Each has a class `Adapter`, made from a path and parameters."""
