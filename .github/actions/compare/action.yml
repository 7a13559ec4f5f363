name: Compare a Minesweeper controller
description: Plays a pull request's controller and the base branch's on the same layouts, and fails on a regression.

inputs:
  controller:
    description: The controller's folder or file, from the repository's root.
    required: true
  layouts:
    description: Files, folders or bundled names, one a line.
    default: beginner
  games:
    description: The first N layouts of each suite.
    default: ""
  min-win-rate:
    description: Fail below this win rate, such as 0.9.
    default: ""
  max-faults:
    description: Fail past this many crashes, timeouts, bad answers and stalls, such as 0.
    default: ""
  max-blunders:
    description: Fail past this many blunders, such as 0.
    default: ""
  max-slowdown:
    description: Fail past this multiple of the baseline's time, such as 1.5.
    default: ""
  margin:
    description: Use the sequential test, with this margin, such as 0.02.
    default: ""
  options:
    description: More options for playing, split at white space.
    default: ""
  base:
    description: The commit or branch that holds the baseline. On a pull request, the first parent of its merge commit.
    default: ""
  base-runner:
    description: Play the baseline with the base branch's own minesweep. For this repository and its forks.
    default: "false"
  artifact:
    description: The name under which the results are kept. Each use in a workflow needs its own.
    default: minesweep-results

runs:
  using: composite
  steps:
    - name: Require a base
      if: inputs.base == '' && github.event_name != 'pull_request'
      shell: bash
      run: |
        echo "Error: this is no pull request, so set the input 'base'" >&2
        exit 2

    - name: Check out the base
      uses: actions/checkout@v6
      with:
        ref: ${{ inputs.base || github.sha }}
        fetch-depth: 2
        path: .base
        persist-credentials: false

    # The event's base.sha can be older than the commit that the pull request was merged into for this run.
    - name: Take the first parent of the merge commit
      if: inputs.base == ''
      shell: bash
      run: git -C .base checkout -q --detach HEAD^1

    - name: Install minesweep from this action's checkout
      shell: bash
      run: python -m pip install -q "$GITHUB_ACTION_PATH/../../.."

    - name: Install the base's minesweep
      if: inputs.base-runner == 'true'
      shell: bash
      run: |
        python -m venv --clear --system-site-packages "$RUNNER_TEMP/base-runner"
        "$RUNNER_TEMP/base-runner/bin/pip" install -q ./.base

    # Inputs reach the script only as variables, so none is ever read as shell code.
    - name: Compare
      shell: bash
      env:
        CONTROLLER: ${{ inputs.controller }}
        LAYOUTS: ${{ inputs.layouts }}
        GAMES: ${{ inputs.games }}
        MIN_WIN_RATE: ${{ inputs.min-win-rate }}
        MAX_FAULTS: ${{ inputs.max-faults }}
        MAX_BLUNDERS: ${{ inputs.max-blunders }}
        MAX_SLOWDOWN: ${{ inputs.max-slowdown }}
        MARGIN: ${{ inputs.margin }}
        OPTIONS: ${{ inputs.options }}
        BASE: .base
        BASE_MINESWEEP: ${{ inputs.base-runner == 'true' && format('{0}/base-runner/bin/minesweep', runner.temp) || '' }}
        RESULTS: ${{ runner.temp }}/${{ inputs.artifact }}
      run: bash "$GITHUB_ACTION_PATH/compare.sh"

    - name: Keep the results
      if: always()
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact }}
        path: ${{ runner.temp }}/${{ inputs.artifact }}
        if-no-files-found: ignore
