name: Compare

# Never pull_request_target: this job runs the pull request's code.
on: pull_request

permissions:
  contents: read

concurrency:
  group: compare-${{ github.ref }}
  cancel-in-progress: true

jobs:
  champion:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: ./.github/actions/compare
        with:
          controller: controllers/champion
          layouts: |
            beginner
            expert
          games: 1000
          max-slowdown: 2
          # The champion's strength lies in the package's solver, so each side must bring its own.
          base-runner: true
