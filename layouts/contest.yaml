# The sizes of the 2019 contest's final, which ranked the mean time of three runs: play it with --repeat 3.
# These commands write the same boards out:
# minesweep layouts generate --rows 99 --cols 99 --mines 100 --count 1 --seed 2019 --start 0,0 --no-guess
# minesweep layouts generate --rows 139 --cols 139 --mines 140 --count 1 --seed 2019 --start 0,0 --no-guess
# minesweep layouts generate --rows 179 --cols 179 --mines 400 --count 1 --seed 2019 --start 0,0 --no-guess
# minesweep layouts generate --rows 189 --cols 189 --mines 450 --count 1 --seed 2019 --start 0,0 --no-guess
# minesweep layouts generate --rows 200 --cols 200 --mines 500 --count 1 --seed 2019 --start 0,0 --no-guess
name: contest
start: [0, 0]
layouts:
  - name: 99x99
    generate: {rows: 99, cols: 99, mines: 100, seed: 2019, no_guess: true}
  - name: 139x139
    generate: {rows: 139, cols: 139, mines: 140, seed: 2019, no_guess: true}
  - name: 179x179
    generate: {rows: 179, cols: 179, mines: 400, seed: 2019, no_guess: true}
  - name: 189x189
    generate: {rows: 189, cols: 189, mines: 450, seed: 2019, no_guess: true}
  - name: 200x200
    generate: {rows: 200, cols: 200, mines: 500, seed: 2019, no_guess: true}
