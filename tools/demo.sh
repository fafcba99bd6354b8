#!/bin/bash
# Builds bayesd, starts a throwaway one with simulated sensors, and shows estimates closing in on the truth.
#   tools/demo.sh [--seconds N]
source "$(dirname "$0")/lib/common.sh"

need build python
tools/build.sh >&2
exec "$PYTHON" tools/demo/demo.py "$@"
