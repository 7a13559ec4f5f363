# The classic beginner board. `--games N` plays more or fewer; `--seed N` deals others.
name: beginner
rows: 9
cols: 9
layouts:
  - generate: {count: 1000, mines: 10, seed: 1}
    first_click: safe
