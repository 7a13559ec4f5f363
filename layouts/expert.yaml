# The classic expert board. `--games N` plays more or fewer; `--seed N` deals others.
name: expert
rows: 16
cols: 30
layouts:
  - generate: {count: 1000, mines: 99, seed: 3}
    first_click: safe
