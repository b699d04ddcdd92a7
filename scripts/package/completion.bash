# shellcheck shell=bash
# Bash completion for cmg-batch. Commands, options and choices are read from the program's --help.

# Prints "OPTION VALUE" for each option of a command; a flag has no value.
_cmg_batch_options() {
    "$1" "$2" --help 2>/dev/null | sed -nE '
        s/^  (-[a-z]), (--[a-z-]+)( [^ ]+)?.*/\1\3\n\2\3/p
        s/^  (--[a-z-]+)( [^ ]+)?.*/\1\2/p'
}

_cmg_batch_commands() {
    "$1" --help 2>/dev/null | sed -nE '/^Commands/,/^$/s/^  ([a-z]+) .*/\1/p'
}

_cmg_batch() {
    local program=${1/#\~/$HOME} word=$2 previous=$3 command=label commands options value
    # Bash splits --level=body at the equals sign.
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $word == = ]] && word=
    commands=$(_cmg_batch_commands "$program")
    if ((COMP_CWORD > 1)) && grep -qxF -e "${COMP_WORDS[1]}" <<<"$commands"; then
        command=${COMP_WORDS[1]}
    fi
    options=$(_cmg_batch_options "$program" "$command")
    value=$(awk -v option="$previous" '$1 == option { print $2 }' <<<"$options")

    local wanted=(-f)
    if [[ $value == *'|'* ]]; then
        wanted=(-W "${value//|/ }")
    elif [[ $value == DIR ]]; then
        wanted=(-d)
    elif [[ $value == EVENT:* ]]; then
        wanted=(-W 'grasp lift slip release drop place push')
    elif [[ $previous == --scene ]]; then
        wanted=(-f -W step)
    elif [[ -n $value && $value != OUT && $value != FILE* ]]; then
        wanted=(-W '')
    elif [[ $word == -* ]]; then
        wanted=(-W "$(cut -d ' ' -f 1 <<<"$options")")
    elif ((COMP_CWORD == 1)); then
        wanted=(-f -W "$commands")
    fi
    mapfile -t COMPREPLY < <(compgen "${wanted[@]}" -- "$word")
}

complete -o filenames -F _cmg_batch cmg-batch
