#!/bin/bash
# Checks format and lints: the given files and folders, or the whole project.
#   tools/lint.sh [PATH...]      paths from the project's root
source "$(dirname "$0")/lib/common.sh"

need build criterion python lint
mapfile -t files < <(git ls-files --cached --others --exclude-standard -- "$@")
((${#files[@]} > 0)) || die "No files to lint in: $*"
failed=()
PATH=/usr/bin:$PATH # Debian's linters, which see Debian's Python packages

# The files whose path matches the regular expression.
matching() {
    local file
    for file in "${files[@]}"; do
        if [[ -f $file && $file =~ $1 && $file != */vendor/* ]]; then echo "$file"; fi
    done
}

# check PATTERN COMMAND...: runs the command on those files, if there are any.
check() {
    local chosen
    mapfile -t chosen < <(matching "$1")
    ((${#chosen[@]} == 0)) || "${@:2}" "${chosen[@]}" || failed+=("$2")
}

tidy() {
    configure build-lint -DBAYESD_TESTS=ON &&
        printf '%s\0' "$@" | xargs -0 -n 4 -P "$(nproc)" clang-tidy -p build-lint --quiet \
            --extra-arg-before=-fno-caret-diagnostics --extra-arg-before="-I$PWD/include"
}

# The page is checked as a whole: eslint, then tsc.
dashboard() {
    need_node_modules && npm run --silent --prefix tests/browser lint
}

check '\.([ch]|cpp)$' clang-format --dry-run --Werror
check '\.(sh|bash)$|^\.ci/run$|^tools/bench/run$|/debian/p' shellcheck --external-sources
check '\.py$' flake8
check '^tools/.*\.py$' mypy --no-error-summary
check '\.(m?js|ts)$' dashboard
check '\.(c|cpp)$' tidy

((${#failed[@]} == 0)) || die "Failed: ${failed[*]}"
echo "Linted ${#files[@]} files."
