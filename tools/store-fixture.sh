#!/bin/bash
# Writes tests/operations/stores/vN, the sample of the current store format that every later version must open.
# Run it after raising BD_STORE_VERSION. It never replaces a sample.
source "$(dirname "$0")/lib/common.sh"

need build criterion
configure build -DBAYESD_TESTS=ON
compile build bayesd operations_fixture
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
BAYESD_FIXTURES=$scratch build/tests/operations_fixture --filter fixture/a_new_one_opens

sample=tests/operations/stores/$(basename "$scratch"/v*)
[[ ! -e $sample ]] || die "$sample exists, and must stay as it is. A new format needs a higher BD_STORE_VERSION."
mv "$scratch"/v* "$sample"
