#!/bin/bash
# Installs the missing Debian packages and leaves a release build at build/bayesd and build/bayesctl.
#   tools/build.sh [CMAKE OPTION...]
source "$(dirname "$0")/lib/common.sh"

need build
configure build -DCMAKE_BUILD_TYPE=Release -DBAYESD_TESTS=OFF "$@"
compile build
