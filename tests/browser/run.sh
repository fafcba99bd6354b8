#!/bin/bash
# Drives the dashboard of a release build in Chromium.
source "$(dirname "$0")/../../tools/lib/common.sh"

tools/build.sh
need browser
need_node_modules
BAYESD=$PWD/build/bayesd npm test --prefix tests/browser
