#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image in which submissions play.
set -euo pipefail
root=${AUTOGRADER:-/autograder}

missing=()
command -v g++ >/dev/null || missing+=(g++)
command -v javac >/dev/null || missing+=(default-jdk-headless)
python=python3
# minesweep needs Python 3.11, and the default of Ubuntu 22.04 is 3.10.
if ! python3 -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 11))'; then
  python=python3.11
  missing+=(python3.11-venv python3.11-dev)
fi
if ((${#missing[@]})); then
  apt-get update -q
  DEBIAN_FRONTEND=noninteractive apt-get install -q -y --no-install-recommends "${missing[@]}" libseccomp2
fi

"$python" -m venv "$root/venv"
"$root/venv/bin/pip" install -q "$root/source/minesweep.tar.gz"
"$root/venv/bin/minesweep" --version
