# What the long-lived shell runs around each script. It must run in bash 3.2.

__wt_main=1 __wt_turn=0 __wt_top=0 __wt_site=0 __wt_jobs_of=

# $1 holds an e for a strict script; $2 is the file in which to leave the shell's state.
__wt_begin() {
  __wt_failed= __wt_trapped_here= __wt_flags=$1 __wt_state=$2 __wt_top=0 __wt_site=0
  ((++__wt_turn))
  builtin trap '{ __wt_exiting && :; } 2>/dev/null; builtin eval "$__wt_then"' EXIT
  __wt_strict "$1"
}

# $1 is set if the script may have changed the shell's state.
__wt_end() {
  local __wt_result=${__wt_failed:-$?}
  set +e
  __wt_failed=
  __wt_poll
  [[ -z $1 ]] || __wt_save
  builtin printf '\n__wt_end %s %s %s %s\n' "$__wt_result" "$__wt_turn" "$__wt_top" "$__wt_site"
}

# The EXIT trap. The author's own runs now only if this script set it; otherwise it waits for the end of the run.
__wt_exiting() {
  local __wt_result=${__wt_failed:-$?} __wt_action=
  set +e
  __wt_failed=
  [[ -z $__wt_trapped_here ]] || __wt_action=$__wt_on_exit __wt_on_exit=
  __wt_leave "$__wt_result"
  __wt_then=$__wt_action
  return "$__wt_result"
}

# Hands over to the next shell.
__wt_leave() {
  ((BASH_SUBSHELL == 0)) || return 0
  __wt_poll
  __wt_save
  __wt_note left "$1" "$__wt_turn" "$__wt_top" "$__wt_site"
}

__wt_save() {
  {
    builtin shopt -p
    builtin declare -p
    ((BASH_VERSINFO > 3)) || builtin export -p
    builtin declare -f
    builtin umask -p
    builtin printf 'builtin cd %q\nset -%s\n#complete\n' "${PWD-.}" "h${-//[^aCfux]/}"
  } >|"$__wt_state" || :
}
