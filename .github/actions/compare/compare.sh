#!/usr/bin/env bash
# Compares CONTROLLER, a path from here, with the same path under BASE. docs/ci.md lists the other variables.
set -euo pipefail
: "${CONTROLLER:?}" "${BASE:?}" "${RESULTS:?}"
summary=${GITHUB_STEP_SUMMARY:-/dev/null}

finish() {
  local status=$?
  if ((status > 1)); then
    printf '\n**The comparison did not finish: status %d.** The log says why.\n' "$status" | tee -a "$summary"
  fi
}
trap finish EXIT

refuse() {
  echo "Error: $1" >&2
  exit 2
}

report() { tee -a "$summary" "$RESULTS/report.md"; }

# With ./ in front, a path is never taken for an option or a bundled name.
candidate=./$CONTROLLER
baseline=$BASE/$CONTROLLER
[[ $CONTROLLER != /* && /$CONTROLLER/ != */../* ]] || refuse "$CONTROLLER: give a path inside the repository, from its root"
[[ -e $candidate ]] || refuse "$CONTROLLER: no such file or folder; check out the repository first"
[[ -d $BASE ]] || refuse "$BASE: no such folder; it must hold the base branch"
mkdir -p "$RESULTS" || exit 2

read -rd '' -a playing <<<"${OPTIONS:-}" || true # read fails at the end of its input
while IFS= read -r suite; do
  [[ -z $suite ]] || playing+=("--layouts=$suite")
done <<<"${LAYOUTS:-}"
playing+=(${GAMES:+"--games=$GAMES"})
reporting=(--format=markdown ${MIN_WIN_RATE:+"--min-win-rate=$MIN_WIN_RATE"})
comparing=("${reporting[@]}" ${MAX_SLOWDOWN:+"--max-slowdown=$MAX_SLOWDOWN"} ${MARGIN:+--sequential "--margin=$MARGIN"})

if [[ ! -e $baseline || -z $(find -L "$baseline" -name minesweeper_controller.py -print -quit) ]]; then
  printf 'This controller is not on the base branch, so it played alone.\n\n' | report
  minesweep run --controller "$candidate" "${playing[@]}" "${reporting[@]}" --out "$RESULTS/results.db" | report
elif [[ -n ${BASE_MINESWEEP:-} ]]; then
  "$BASE_MINESWEEP" run --controller "$baseline" "${playing[@]}" --out "$RESULTS/base.db" >&2
  minesweep run --controller "$candidate" "${playing[@]}" --out "$RESULTS/results.db" >&2
  (cd "$RESULTS" && minesweep compare base.db results.db "${comparing[@]}") | report
else
  minesweep compare "$baseline" "$candidate" "${playing[@]}" "${comparing[@]}" --out "$RESULTS/results.db" | report
fi
