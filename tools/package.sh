#!/bin/bash
# Leaves a Debian package at build/bayesd_VERSION_ARCHITECTURE.deb.
source "$(dirname "$0")/lib/common.sh"

need package
tools/build.sh
rm -f build/bayesd_*.deb
umask 022
cpack --config build/CPackConfig.cmake -B build
