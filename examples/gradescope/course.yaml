# Bundled suites get a secret seed in each run, so this folder holds no boards that a bot could read.
layouts: [beginner, intermediate]
games: 40
first-click: opening

# These limits fit Gradescope's default machine: half a core, 768 MB and 10 minutes.
jobs: 1
memory: 512MiB
game-timeout: 5
load-timeout: 60

rubric:
  beginner: {points: 40, full_at: 0.8}
  intermediate: {points: 60, zero_at: 0.1, full_at: 0.6}
