"""Turns users' files into text, and YAML into values with line numbers. Only this package imports PyYAML."""
