# The classic intermediate board. `--games N` plays more or fewer; `--seed N` deals others.
name: intermediate
rows: 16
cols: 16
layouts:
  - generate: {count: 1000, mines: 40, seed: 2}
    first_click: safe
