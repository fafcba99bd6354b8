#!/bin/bash
# Runs the main job from the .deb's files, from `cmake --install` and from a clone of the last commit.
#   tests/package/run.sh [-k PATTERN]
source "$(dirname "$0")/../../tools/lib/common.sh"

need python package-test
tools/package.sh
"$PYTHON" -m unittest discover --verbose --start-directory tests/package --pattern '*_test.py' "$@"
