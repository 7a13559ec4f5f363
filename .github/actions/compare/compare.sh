#!/usr/bin/env bash
# Compares CONTROLLER, a path from here, with the same path in BASE: a folder, or else a git revision.
# docs/ci.md lists the other variables.
set -euo pipefail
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

for name in CONTROLLER BASE RESULTS; do
  [[ -n ${!name:-} ]] || refuse "$name is not set; set CONTROLLER, BASE and RESULTS"
done

report() { tee -a "$summary" | tee "$RESULTS/report.md"; }

# With ./ in front, a path is never taken for an option or a bundled name.
candidate=./$CONTROLLER
if [[ -d $BASE ]]; then baseline=$BASE/$CONTROLLER; else baseline=$candidate@$BASE; fi
[[ $CONTROLLER != /* && /$CONTROLLER/ != */../* ]] || refuse "$CONTROLLER: give a path inside the repository, from its root"
mkdir -p "$RESULTS" || exit 2

read -rd '' -a playing <<<"${OPTIONS:-}" || true # read fails at the end of its input
while IFS= read -r suite; do
  [[ -z $suite ]] || playing+=("--layouts=$suite")
done <<<"${LAYOUTS:-}"
[[ ${playing[*]} == *--layouts* ]] || playing+=(--layouts=beginner)
playing+=(${GAMES:+"--games=$GAMES"} --overwrite)
judging=(--format=markdown ${MIN_WIN_RATE:+"--min-win-rate=$MIN_WIN_RATE"} ${MAX_SLOWDOWN:+"--max-slowdown=$MAX_SLOWDOWN"})
judging+=(${MAX_FAULTS:+"--max-faults=$MAX_FAULTS"} ${MAX_BLUNDERS:+"--max-blunders=$MAX_BLUNDERS"})
judging+=(${MARGIN:+--sequential "--margin=$MARGIN"})

if [[ -n ${BASE_MINESWEEP:-} && -e $baseline ]]; then
  "$BASE_MINESWEEP" run --controller "$baseline" "${playing[@]}" --out "$RESULTS/base.db" >&2
  minesweep run --controller "$candidate" "${playing[@]}" --out "$RESULTS/results.db" >&2
  (cd "$RESULTS" && minesweep compare base.db results.db "${judging[@]}") | report
else
  minesweep compare "$baseline" "$candidate" --allow-new "${playing[@]}" "${judging[@]}" --out "$RESULTS/results.db" | report
fi
