# shellcheck shell=bash
# What every script starts with: it stops at the first failure and works from the project's root.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
source tools/lib/packages.sh

# Debian's interpreter is the one that sees Debian's python3- packages.
export PYTHON=/usr/bin/python3 PYTHONPATH=$PWD/tools/lib PYTHONDONTWRITEBYTECODE=1

# configure FOLDER [CMAKE OPTION...]
configure() {
    CMAKE_GENERATOR=Ninja cmake -S . -B "$1" --log-level=WARNING -DBAYESD_WERROR="${BAYESD_WERROR:-OFF}" \
        "${@:2}" >/dev/null
}

# compile FOLDER [TARGET...]
compile() {
    local folder=$1
    shift
    cmake --build "$folder" --parallel "$(nproc)" ${1:+--target "$@"}
}

die() {
    echo "$*" >&2
    exit 1
}
