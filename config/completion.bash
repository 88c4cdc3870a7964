# shellcheck shell=bash
# Commands and flags come from the program's own help, so that they can't fall behind it.
_runnerwatch() {
  local word words=() offered
  case $3 in
    --config | --ca-file) compopt -o filenames && mapfile -t COMPREPLY < <(compgen -f -- "$2") && return ;;
    --state-dir) compopt -o filenames && mapfile -t COMPREPLY < <(compgen -d -- "$2") && return ;;
    --json | --anonymi[sz]e | --all | --commands | --csv | --summary | --markdown | --dry-run | --debug | --send-test) ;;
    --*) COMPREPLY=() && return ;;
  esac
  if [[ ${COMP_WORDS[1]} == record || ${COMP_WORDS[1]} == replay ]] && ((COMP_CWORD > 1)) && [[ $2 != -* ]]; then
    compopt -o filenames && mapfile -t COMPREPLY < <(compgen -f -- "$2") && return
  fi
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ $word == -* ]] && break
    words+=("$word")
  done
  offered=$("$1" "${words[@]}" --help 2>/dev/null |
    sed -nE '/^subcommands:/I,/^$/ s/^  ([a-z-]+) .*/\1/p; s/^ +(-., *)?(--[a-z-]+).*/\2/p')
  mapfile -t COMPREPLY < <(compgen -W "$offered" -- "$2")
}
complete -F _runnerwatch runnerwatch
