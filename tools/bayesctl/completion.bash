# shellcheck shell=bash
# Bash completion for bayesctl and bayesd. Commands and options come from --help, names from the daemon.

# _bayesd_offer WORD: offers the lines of stdin that start with it, quoted so that a name stays text.
_bayesd_offer() {
    local line
    while IFS= read -r line; do
        [[ $line == "$1"* ]] && printf -v line %q "$line" && COMPREPLY+=("$line")
    done
    return 0
}

_bayesd_complete() {
    local program=$1 word=$2 previous=$3 command="" commands help each
    COMPREPLY=()
    commands=$("$program" --help 2>/dev/null | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
    for each in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ -z $command && $'\n'$commands$'\n' == *$'\n'"$each"$'\n'* ]] && command=$each
    done
    help=$("$program" ${command:+"$command"} --help 2>/dev/null)

    if [[ $previous == --* && $help == *"  $previous "[A-Z]* ]]; then
        return # the option's value, for which bash offers files
    elif [[ $word == -* ]]; then
        _bayesd_offer "$word" < <(sed -n 's/^ *\(-., \)\?\(--[a-z-]*\).*/\2/p' <<<"$help" | sort -u)
    elif [[ -z $command || $command == help ]]; then
        [[ -z $commands ]] || _bayesd_offer "$word" <<<"$commands"
    elif [[ ${help%%$'\n'*} =~ NAME|PREFIX && $command != keygen ]]; then
        _bayesd_offer "$word" < <("$program" list --limit 500 --timeout 0.5 -- "$word" 2>/dev/null |
            sed -n '2,$s/^\([^ ]\+\( [^ ]\+\)*\).*/\1/p')
    fi
}

complete -o default -F _bayesd_complete bayesctl bayesd
