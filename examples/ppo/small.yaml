# These boards have the size that train.py trains on.
rows: 4
cols: 4
layouts:
  - generate: {count: 1000, mines: 2, seed: 1}
