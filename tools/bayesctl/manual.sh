#!/bin/bash
# manual.sh BUILD_FOLDER: writes man pages into its man1/, from the --help of the programs there.
set -euo pipefail
export LC_ALL=C.UTF-8 PATH="$1:$PATH"
pages=$1/man1
version=$(bayesctl --version)

# page NAME SUMMARY SEE_ALSO PROGRAM [HELP2MAN_OPTION]...
page() {
    help2man --no-info --locale=C.UTF-8 --name="$2" --source="bayesd ${version#* }" \
        --version-string="$1 ${version#* }" --include=<(printf '[SEE ALSO]\n%s\n' "$3") "${@:4}" |
        sed -E "s/^\.TH [^ ]+/.TH ${1^^}/; /^\.SH NAME/{n; s/^[^ ]+/$1/}" >"$pages/$1.1"
}

rm -rf "$pages"
mkdir -p "$pages"
others="bayesd(1)"
while read -r command summary; do
    page "bayesctl-$command" "${summary,}" "bayesctl(1)" bayesctl --help-option="$command --help"
    others+=", bayesctl-$command(1)"
done < <(bayesctl --help | sed -n '/^Commands:/,/^$/{/^  [a-z]/p}')
page bayesctl "send readings to bayesd, and ask it for estimates" "$others" bayesctl
page bayesd "turn noisy readings into live estimates" "bayesctl(1)" bayesd
