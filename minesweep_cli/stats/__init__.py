"""Computes confidence intervals, significance tests and rankings, from numbers alone.

Each layout is one sample. Playing a layout again makes its score more exact, but does not count as a new sample.
"""
