#!/usr/bin/env bash
# Writes the zip to upload to Gradescope: this folder's files, and minesweep as this clone last committed it.
set -euo pipefail
zip=${1:-autograder.zip}
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cp -R "$here"/* "$work"
rm -f "$work/make_zip.sh" "$work/$(basename "$zip")"
git -C "$here/../.." archive --prefix=minesweep/ --output="$work/minesweep.tar.gz" HEAD
python3 -m zipfile -c "$zip" "$work"/*
echo "Wrote $zip."
