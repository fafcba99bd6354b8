#!/bin/bash
# Runs the examples in the README, under docs/ and in tools/examples, and the demo.
#   tests/docs/run.sh [-k PATTERN]      for example: tests/docs/run.sh -k models
source "$(dirname "$0")/../../tools/lib/common.sh"

need python test
tools/build.sh
"$PYTHON" -m unittest discover --verbose --start-directory tests/docs --pattern '*_test.py' "$@"
