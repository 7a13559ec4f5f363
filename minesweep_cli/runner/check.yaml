# The boards of `minesweep check`: tall and wide ones find swapped rows and columns.
layouts:
  - {name: 9x9, rows: 9, cols: 9, start: [4, 4], generate: {count: 3, mines: 10, seed: 1}}
  - {name: 5x12, rows: 5, cols: 12, start: [4, 11], generate: {count: 3, mines: 6, seed: 2}}
  - {name: 12x5, rows: 12, cols: 5, start: [11, 0], generate: {count: 3, mines: 6, seed: 3}}
  - {name: 16x30, rows: 16, cols: 30, start: [8, 15], generate: {count: 1, mines: 99, seed: 4}}
  - {name: no-start, rows: 8, cols: 8, first_click: opening, generate: {count: 2, mines: 8, seed: 5}}
