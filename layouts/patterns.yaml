# Each layout turns on the idea in its name. They are composed, not generated, and this checks them:
# minesweep layouts check patterns --require-no-guess
name: patterns
layouts:
  # The 1 at [1, 1] touches one hidden cell, so that is its mine; the 1s beside it then have theirs.
  - name: corner-1
    start: [0, 0]
    grid: |
      ....
      ....
      ..*.
      ...*
  # The 3 at [1, 2] touches three hidden cells, so all are mines; the 2s beside it then have theirs.
  - name: 3-on-an-edge
    start: [0, 0]
    grid: |
      .....
      .....
      .***.
      ..*..
  # The 1 at [0, 1] has its mine in two cells that the 1 below it also touches, so that one's third is safe.
  - name: 1-1-at-a-wall
    start: [0, 2]
    grid: |
      .....
      *....
      ...**
      **.**
  # The 1 at [0, 1] has its mine in two of the five cells of the 1 below it, so the other three are safe.
  - name: 1-1-round-a-corner
    start: [0, 2]
    grid: |
      ....*
      *...*
      ...*.
      ****.
  # Take the known mines off the 2 at [3, 0] and the 3 beside it, and they are a 1-1 at a wall.
  - name: 1-1-reduced
    start: [0, 2]
    grid: |
      .....
      .....
      .*...
      ..***
      *...*
  # The 1 at [0, 2] gives the 2 below it only one mine, so the other is in the 2's third cell.
  - name: 1-2-at-a-wall
    start: [0, 0]
    grid: |
      ...**
      ....*
      ...**
      ..*.*
  # The 1 at [2, 1] and the 2 beside it: the cell beyond the 2 is a mine, and the cell beyond the 1 is safe.
  - name: 1-2
    start: [0, 0]
    grid: |
      .....
      .....
      ....*
      .*.**
  # The 4 at [2, 3] needs three more mines and one from the 1 above it, whose own far cell is then safe.
  - name: 1-4
    start: [0, 0]
    grid: |
      ......
      ....*.
      **...*
      ..****
  # Along an edge, from [1, 2]: the mines face the 1s, and the cell that faces the 2 is safe.
  - name: 1-2-1
    start: [0, 3]
    grid: |
      *.....*
      *......
      ..*.*..
      ..**...
  # Along an edge, from [0, 1] down: the mines face the 2s, and the cells that face the 1s are safe.
  - name: 1-2-2-1
    start: [0, 0]
    grid: |
      ...**
      ..***
      ..*.*
      ....*
  # The 3 at [1, 2] gets only one mine from each 1, so its third is on the diagonal.
  - name: 1-3-1-corner
    start: [0, 0]
    grid: |
      ...**
      ....*
      .*.**
      ...**
  # The 2 at [2, 3] gets at least one mine from each 2 beside it, so its diagonal is safe.
  - name: 2-2-2-corner
    start: [0, 2]
    grid: |
      *...*
      *....
      *...*
      **.*.
  # No two of the clues decide a cell, but the 1s together fill the 2 at [1, 1], so its diagonal is safe.
  - name: 1-2-1-corner
    start: [0, 0]
    grid: |
      ..***
      .....
      *...*
      ....*
  # One mine is left and the 4 at [2, 3] needs it, so the cell that touches no clue is safe.
  - name: last-mine
    start: [0, 0]
    grid: |
      ...*.
      ...**
      ..*..
      ***..
  # One mine is left, and the clues at [2, 4] and [2, 5] both need it, so it is in a cell that they share.
  - name: few-mines-left
    start: [0, 0]
    grid: |
      ......*
      ......*
      ..**..*
      ..*.*..
  # Three mines are left, too many for the clues at [3, 1] and [3, 3] to share one: their common cell is safe.
  - name: many-mines-left
    start: [0, 0]
    grid: |
      ......
      ......
      **....
      ..*.**
      .*.*.*
