#!/usr/bin/env bash
# Set up, then run the tests on every core. Arguments go to pytest: `-m quick` for the quick ones, `-n 0` for one process.
set -euo pipefail
cd "$(dirname "$0")"
./setup.sh dev
# A file's tests stay in one process, so that the fixtures that they share are built once.
exec .venv/bin/python -m pytest --numprocesses auto --dist loadfile "$@"
