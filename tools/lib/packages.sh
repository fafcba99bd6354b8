# shellcheck shell=bash
# The Debian packages that each chore needs, and how the missing ones are installed.

declare -A PACKAGES=(
    [build]="build-essential cmake ninja-build pkg-config libzmq3-dev libmsgpack-dev libunistring-dev
             r-mathlib libmicrohttpd-dev libjansson-dev libinih-dev libsodium-dev
             help2man libmosquitto-dev libsqlite3-dev libxxhash-dev libsimdjson-dev libfast-float-dev"
    [python]="python3 python3-zmq python3-msgpack"
    [criterion]="libcriterion-dev"
    [test]="tzdata curl jq sqlite3 mosquitto mosquitto-clients openssl prometheus procps man-db"
    [lint]="git clang-format clang-tidy libclang-rt-dev shellcheck flake8 mypy python3-numpy"
    [fuzz]="clang libclang-rt-dev llvm"
    [browser]="chromium fonts-dejavu-core"
    [package]="file dpkg-dev"
    [package-test]="git systemd man-db"
    [bench]="python3-numpy python3-scipy python3-pandas redis-server mosquitto"
)

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs packages without starting the servers among them: the tests start their own.
install_packages() {
    echo "Installing $*" >&2
    # shellcheck disable=SC2016 # root's shell expands these
    as_root bash -ec '
        policy=/usr/sbin/policy-rc.d
        if [[ ! -e $policy ]]; then
            trap "rm -f $policy" EXIT
            printf "#!/bin/sh\nexit 101\n" >$policy
            chmod +x $policy
        fi
        export DEBIAN_FRONTEND=noninteractive
        apt-get -qq update
        apt-get -qq -o DPkg::Lock::Timeout=300 install --no-install-recommends "$@"
        # Nor at the next boot.
        for server in mosquitto prometheus redis-server; do
            if [[ " $* " == *" $server "* ]] && command -v systemctl >/dev/null; then
                systemctl -q disable $server || true
            fi
        done' install "$@" >&2
}

# need GROUP...: installs what is missing. Without apt, the packages are the user's to provide.
need() {
    command -v apt-get >/dev/null || return 0
    local group package missing=() installed
    installed=$(dpkg-query -W -f ' ${db:Status-Status} ${Package} \n')
    for group; do
        for package in ${PACKAGES[$group]}; do
            [[ $installed == *" installed $package "* ]] || missing+=("$package")
        done
    done
    ((${#missing[@]} == 0)) || install_packages "${missing[@]}"
}

# The dashboard's linters and browser driver, at the versions in the lock file.
need_node_modules() {
    command -v npm >/dev/null || install_packages nodejs npm
    [[ tests/browser/node_modules/.package-lock.json -nt tests/browser/package-lock.json ]] ||
        npm ci --silent --prefix tests/browser
}
