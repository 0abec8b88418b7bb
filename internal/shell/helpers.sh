# What instrumented blocks call. It must run in bash 3.2, under any options and IFS.
# Most helpers pass on the status that they were called with, so that $? reads as the author expects.

__wt_note() { builtin printf '%s %s %s %s %s\n' "$@" >>"$__wt_dir/notes"; }

# Comes before each statement: $1 is its site, and $2 the same unless it lies in a function.
__wt_at() {
  __wt_status=$? __wt_site=$1 __wt_top=${2:-${__wt_top-0}} __wt_flags=$-
  ((BASH_SUBSHELL || !${__wt_main:-0})) || ((++__wt_turn))
  return "$__wt_status"
}

# Turns a failure that set -e let through into one that it sees.
__wt_check() { return; }

# Fails for a substitution of site $1 that failed. $2 is the site to blame, and $3 counts its `>(...)`.
__wt_substituted() {
  __wt_status=$?
  (($3 == 0)) || __wt_await_readers "$1" "$3"
  if [[ -s $__wt_dir/failed.$1 ]]; then
    IFS= builtin read -r __wt_status <"$__wt_dir/failed.$1"
    : >|"$__wt_dir/failed.$1"
    __wt_site=$2 __wt_top=$2
  fi
  return "$__wt_status"
}

# Opens a `>(...)` of site $1, which bash does not wait for.
__wt_reader() { __wt_status=$? __wt_reader_of=$1; return "$__wt_status"; }

# Gives the $2 readers of site $1 five seconds to end: a server that the statement started may hold their pipes.
__wt_await_readers() {
  local __wt_since=$SECONDS __wt_ended=
  [[ ${__wt_flags-} == *e* ]] || return 0
  while ((SECONDS - __wt_since < 5)); do
    [[ ! -s $__wt_dir/read.$1 ]] || IFS= builtin read -r __wt_ended <"$__wt_dir/read.$1" || :
    ((${#__wt_ended} < $2)) || break
    command -p sleep 0.02 || break
  done
  : >|"$__wt_dir/read.$1"
}

# Follows a search whose text is tested: to find nothing is an answer.
__wt_answered() { return $(($? == 1 ? 0 : $?)); }

# Opens a substitution. $1 is the site that answers for it, if any; $2 is a status that is no failure.
__wt_substitution() {
  __wt_status=$? __wt_owner=$1 __wt_harmless=$2
  [[ ${__wt_flags-} == *e* ]] || return "$__wt_status"
  set -e
  [[ -z $1 ]] || builtin trap '{ __wt_substitution_ends; } 2>/dev/null' EXIT
  return "$__wt_status"
}

__wt_substitution_ends() {
  case $? in 0 | "$__wt_harmless") ;; *) builtin printf '%s\n' "$?" >|"$__wt_dir/failed.$__wt_owner" ;; esac
  [[ ${__wt_reader_of-} != "$__wt_owner" ]] || builtin printf . >>"$__wt_dir/read.$__wt_owner"
}

# Follows `! pipeline`: a command that could not do its work has not said no.
# $1 has a letter for each command, g for a search and x for any other; their statuses follow.
__wt_negated() {
  local __wt_result=$? __wt_kinds=$1
  shift
  while (($# > 1)); do
    case $__wt_kinds:$1 in
      *:12[67]) return "$1" ;;
      *:0 | g*:1 | *x:*) ;;
      *) return "$1" ;;
    esac
    __wt_kinds=${__wt_kinds#?}
    shift
  done
  case $__wt_kinds:$1 in
    g:0) return 1 ;;
    g:1) ;;
    g:* | *:12[67]) return "$1" ;;
  esac
  return "$__wt_result"
}

# Follows __wt_negated: nor has a command that a redirection kept from running. The witness $1 is filled for the next time.
__wt_opened() {
  __wt_status=$?
  [[ -e $__wt_dir/$1 && ! -s $__wt_dir/$1 ]] || return 126
  builtin printf . >|"$__wt_dir/$1"
  return "$__wt_status"
}

# Opens a command of a pipeline. $1 and $2 name the pipes that it reads and writes, if any.
# $3 is set if its failure is not the one that the step may expect.
__wt_piped() {
  __wt_status=$? __wt_reads=$1 __wt_writes=$2 __wt_early=$3
  [[ $- == *e* ]] || __wt_early=
  [[ ! -s $__wt_dir/cut.$2 ]] || : >|"$__wt_dir/cut.$2"
  builtin trap '{ __wt_piped_ends; } 2>/dev/null' EXIT
  # A builtin writes from this very process, which SIGPIPE would end before it could be forgiven.
  [[ -z $2 ]] || builtin trap 'builtin exit 141' PIPE
  return "$__wt_status"
}

__wt_piped_ends() {
  local __wt_result=$? __wt_cut= IFS=' '
  set +e
  builtin trap - ERR
  [[ ! -s $__wt_dir/cut.$__wt_writes ]] || builtin read -r __wt_cut <"$__wt_dir/cut.$__wt_writes"
  case $__wt_cut:$__wt_result in flood:* | slow:141) __wt_result=0 ;; esac
  [[ -z $__wt_early || $__wt_result == 0 ]] || __wt_note early "$__wt_result" "${__wt_turn-0}" "${__wt_top-0}" "$__wt_writes"
  if [[ -n $__wt_reads ]]; then
    [[ -n $__wt_cut ]] || __wt_drain
    [[ -z $__wt_cut ]] || builtin printf '%s\n' "$__wt_cut" >|"$__wt_dir/cut.$__wt_reads"
  fi
  builtin exit "$__wt_result"
}

# Reads what a reader left, so that its writer can finish. If it gives up, it sets __wt_cut.
__wt_drain() {
  local __wt_since=$SECONDS __wt_seconds=5 __wt_limit=268435456 __wt_flood=1048576 __wt_bytes __wt_pid
  exec >/dev/null
  if ! builtin read -r -d '' -n 1 -t "$__wt_seconds" __wt_bytes; then
    ((SECONDS - __wt_since < __wt_seconds)) || __wt_cut=slow
    return
  fi
  PATH=/usr/bin:/bin:$PATH
  exec 8<&0
  {
    builtin read -r __wt_pid
    if ! builtin read -r -t "$__wt_seconds" __wt_bytes; then
      __wt_cut=slow
      builtin kill "$__wt_pid"
      builtin read -r __wt_bytes
    fi
  } < <(
    exec 9>&1
    { (exec head -c "$__wt_limit") <&8 & builtin printf '%s\n' "$!" >&9; builtin wait; } | (exec wc -c)
    :
  )
  # A writer that floods may report the closed pipe in any way; a slow one is only forgiven SIGPIPE.
  if ((__wt_bytes >= __wt_limit)) || { [[ -n $__wt_cut ]] && ((__wt_bytes >= __wt_flood)); }; then __wt_cut=flood; fi
}

# The ERR trap. A subshell is left to set -e; the main shell unwinds to the end of the step and lives on.
__wt_error() {
  __wt_status=$? __wt_then=
  if [[ $- == *e* ]]; then
    __wt_note failed "$__wt_status" "${__wt_turn-0}" "${__wt_top-0}" "${__wt_site-0}"
    if ((BASH_SUBSHELL == 0)) && [[ -n ${__wt_main-} ]]; then
      __wt_failed=$__wt_status
      set +e
    fi
    __wt_then=${__wt_on_error-}
  elif [[ -z ${__wt_failed-} ]]; then
    __wt_then=${__wt_on_error-}
  fi
  if ((${#BASH_SOURCE[@]} < 2)) && [[ -n ${__wt_main-} ]]; then
    __wt_then=
  elif [[ -n ${__wt_failed-} ]]; then
    __wt_then+=$'\nreturn "$__wt_failed"'
  fi
  return "$__wt_status"
}

__wt_strict() {
  builtin trap '{ __wt_error && :; } 2>/dev/null; builtin eval "$__wt_then"' ERR
  set -E -o pipefail
  [[ $1 != *e* ]] || set -e
}

# Stands in for a trap on EXIT or ERR, which the main shell needs for itself.
__wt_trap() {
  if ((BASH_SUBSHELL)) || [[ -z ${__wt_main-} ]]; then
    case ${2-}:${1-} in
      # The action may add a failure, but not take one away.
      EXIT:*exit* | 0:*exit* | ERR:*exit*)
        builtin trap "__wt_before=\$?; (set +e; (builtin exit \$__wt_before); $1"$'\n) || builtin exit; builtin exit $__wt_before' "${@:2}" ;;
      *) builtin trap "$@" ;;
    esac
    return
  fi
  [[ $1 != -- ]] || shift
  local __wt_action=- __wt_signal
  if (($# > 1)); then __wt_action=$1 && shift; fi
  for __wt_signal; do
    case $__wt_signal in
      0 | [Ee][Xx][Ii][Tt]) __wt_on_exit=${__wt_action#-} __wt_trapped_here=1 ;;
      [Ee][Rr][Rr]) __wt_on_error=${__wt_action#-} ;;
      *) builtin trap -- "$__wt_action" "$__wt_signal" || return ;;
    esac
  done
}

# Follows `command &` at site $1.
__wt_job() {
  if [[ ${__wt_jobs_of-} != "$BASH_SUBSHELL" ]]; then
    __wt_jobs=' ' __wt_jobs_of=$BASH_SUBSHELL
    if ((BASH_SUBSHELL || !${__wt_main:-0})) && [[ -z ${__wt_reads-}${__wt_writes-}${__wt_owner-}$2 ]]; then
      builtin trap '{ __wt_poll; } 2>/dev/null' EXIT
    fi
  fi
  __wt_jobs+="$! "
  __wt_note job "$!" "$1"
}

# Notes the background jobs that have ended.
__wt_poll() {
  local __wt_pid IFS=' '
  [[ ${__wt_jobs_of-} == "$BASH_SUBSHELL" ]] || return 0
  for __wt_pid in $__wt_jobs; do
    builtin kill -0 "$__wt_pid" && continue
    builtin wait "$__wt_pid" || __wt_note ended "$__wt_pid" "$?"
    __wt_jobs=${__wt_jobs/ $__wt_pid / }
  done
}

# Stands in for kill: a job that the scenario kills has not crashed.
__wt_kill() {
  local __wt_pid
  __wt_poll 2>/dev/null
  builtin kill "$@" || return
  case "${1-} ${2-}" in "-0 "* | "-l "* | "-s 0" | "-n 0") return 0 ;; -[sn]" "*) shift 2 ;; -*) shift ;; esac
  for __wt_pid; do
    __wt_note killed "$__wt_pid"
    __wt_jobs=${__wt_jobs-} __wt_jobs=${__wt_jobs/ $__wt_pid / }
  done
}

# Stands in for disown, after which bash would forget how a job ended. It only keeps `wait` from waiting.
__wt_disown() {
  case ${1-} in
    -h*) ;;
    -*) __wt_disowned+=${__wt_jobs-} ;;
    '' | %*) __wt_disowned+=" $! " ;;
    *) __wt_disowned+=$(builtin printf ' %s ' "$@") ;;
  esac
}

# Stands in for wait. Without arguments the builtin would hide that a job failed.
__wt_wait() {
  local __wt_pid __wt_result=0 IFS=' '
  if (($#)); then
    for __wt_pid; do __wt_note awaited "$__wt_pid"; done
    builtin wait "$@" || return
    return 0
  fi
  [[ ${__wt_jobs_of-} == "$BASH_SUBSHELL" ]] || local __wt_jobs=
  for __wt_pid in $__wt_jobs; do
    [[ ${__wt_disowned-} != *" $__wt_pid "* ]] || continue
    __wt_jobs=${__wt_jobs/ $__wt_pid / }
    __wt_note awaited "$__wt_pid"
    builtin wait "$__wt_pid" 2>/dev/null || case $? in 129 | 130 | 143) ;; *) __wt_result=$? ;; esac
  done
  [[ -n ${__wt_disowned-} ]] || builtin wait
  return "$__wt_result"
}

builtin printf -v __wt_quoted_dir %q "$__wt_dir"
