# Bash completion for tessera. It reads the command's own help. In zsh, run bashcompinit and then source this file.
_tessera() {
    local command=${COMP_WORDS[0]} typed=${COMP_WORDS[COMP_CWORD]} choices
    local before=" ${COMP_WORDS[*]:1:COMP_CWORD-1} "
    if [[ $before == " run "* && $before == *" -- " ]]; then
        choices=$(compgen -c -- "$typed")
    elif [[ $before == *" -- "* ]]; then
        choices=
    elif [[ $typed == -* ]]; then
        choices=$("$command" "${COMP_WORDS[@]:1:COMP_CWORD>1}" --help | grep -oE -- '--[a-z][a-z-]*')
    elif ((COMP_CWORD == 1)); then
        choices=$("$command" --help | sed -n '/^Subcommands:/,$ s/^  \([a-z]*\) .*/\1/p')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$typed")
}
complete -o default -F _tessera tessera
