#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image in which submissions play.
set -euo pipefail
root=${AUTOGRADER:-/autograder}

missing=()
command -v g++ >/dev/null || missing+=(g++)
command -v javac >/dev/null || missing+=(default-jdk-headless)
# Bots play as another user, who can run only the system's Python. It must be 3.11 or later, and Ubuntu 22.04's is 3.10.
python=python3
/usr/bin/python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' || python=python3.11
"/usr/bin/$python" -c 'import ensurepip' 2>/dev/null || missing+=("$python-venv" "$python-dev")
if ((${#missing[@]})); then
  apt-get update -q
  DEBIAN_FRONTEND=noninteractive apt-get install -q -y --no-install-recommends "${missing[@]}" libseccomp2
fi

"/usr/bin/$python" -m venv "$root/venv"
"$root/venv/bin/pip" install -q "$root/source/minesweep.tar.gz"
"$root/venv/bin/minesweep" --version
