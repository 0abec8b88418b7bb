# Runs the shell steps of the tests beside it, as in one terminal: variables, functions and the working
# directory carry on, and background processes live until `close`. A failure anywhere in a step fails it.
#
#   run DIR NAME SECONDS   runs DIR/NAME.sh, and leaves NAME.stdout, NAME.stderr and NAME.code beside it
#   file DIR PATH          prints a file, unless it is a leftover of an earlier run
#   close DIR              runs the steps' EXIT trap, and ends what they left running
wt_action=$1 wt_dir=$2 wt_name=${3-} wt_seconds=${4-}
wt_base=$wt_dir/$wt_name
set --

wt_stop() { echo "$2" >&2; exit "$1"; }

case $wt_action in
  run)
    [ -z "${WT_IN_STEPS-}" ] || wt_stop 77 "SKIP: a step started this test, which must not start itself again"
    export WT_IN_STEPS=1
    [ -e "$wt_dir/start" ] || : >"$wt_dir/start"
    set -m
    "$BASH" "$0" step "$wt_dir" "$wt_name" </dev/null >>"$wt_base.stdout" 2>>"$wt_base.stderr" &
    step=$!
    { sleep "$wt_seconds" && : >"$wt_base.late" && kill -KILL -- "-$step"; } </dev/null >/dev/null 2>&1 &
    watchdog=$!
    set +m
    { wait "$step"; code=$?; kill -KILL -- "-$watchdog"; wait "$watchdog"; } 2>/dev/null
    if kill -0 -- "-$step" 2>/dev/null; then echo "$step" >>"$wt_dir/groups"; fi
    printf %s "$code" >"$wt_base.code"
    early= skip=
    if grep -q 'wt_last &&' "$wt_base.sh" && [ ! -e "$wt_base.last" ]; then early="exit code $code came before the step's last command"; fi
    if [ "$code" = 0 ]; then
      skip=$(grep -ahE '^[[:space:]]*SKIP:' "$wt_base.stdout" "$wt_base.stderr") || skip=$early
    elif [ -n "$early" ]; then
      echo "$early" >"$wt_base.fault"
    fi
    [ -z "$skip" ] || wt_name=skipped
    [ -z "${WT_STEPS_LOG-}" ] || echo "$wt_name" >>"$WT_STEPS_LOG"
    [ ! -e "$wt_base.late" ] || wt_stop 1 "it timed out after $wt_seconds s"
    [ ! -s "$wt_base.fault" ] || wt_stop 1 "$(cat "$wt_base.fault" "$wt_base.stderr")"
    [ "$wt_name" != skipped ] || wt_stop 77 "$skip"
    exit 0
    ;;
  file)
    wt_root=$PWD
    [ ! -f "$wt_dir/state" ] || . "$wt_dir/state" 2>/dev/null
    cd "$wt_root" || exit
    eval "wt_file=\"$wt_name\""
    if [ "$wt_file" -ot "$wt_dir/start" ] && [[ $wt_file != "$WT_TMP"/* ]]; then
      git ls-files --error-unmatch -- "$wt_file" >/dev/null 2>&1 || wt_stop 1 "$wt_file is missing, or was left by an earlier run"
    fi
    exec cat -- "$wt_file"
    ;;
  close)
    (. "$wt_dir/state"; eval "${WT_ON_EXIT-}") </dev/null >/dev/null 2>&1
    for group in $(cat "$wt_dir/groups" 2>/dev/null); do kill -KILL -- "-$group" 2>/dev/null; done
    exit 0
    ;;
esac

# Follows `a && b`, whose failure set -e lets through.
wt_check() { return; }

# Follows `! pipeline`: a command that could not do its work has not said no. $1 has a g for each search, else an x.
wt_refuted() {
  local result=$? kinds=$1 status
  shift
  for status; do
    case $kinds:$status in
      *:12[67]) return "$status" ;;
      g:0) return 1 ;;
      *:0 | g*:1 | *x:*) ;;
      *) return "$status" ;;
    esac
    kinds=${kinds#?}
  done
  return "$result"
}

# Follows a search that may find nothing.
wt_or_nothing() { [[ " $*" =~ ^(\ 0)*\ 1$ ]]; }

# Wrap the two ends of `writer | head`, so that a reader that stops early does not fail its writer.
wt_reader() { local status=0; "$@" || status=$?; head -c 16777216 >/dev/null; return "$status"; }
wt_writer() { local status=0; "$@" || status=$?; [ "$status" = 141 ] || return "$status"; }

# Comes before the last command of a step that must not end before it.
wt_last() { local status=$?; : >"$wt_base.last"; return "$status"; }

# Without arguments the builtin would hide that a job failed. One that was told to stop has not.
wait() {
  local job result=0
  if (($#)); then builtin wait "$@" || return; return; fi
  for job in ${wt_jobs-}; do builtin wait "$job" 2>/dev/null || case $? in 129 | 130 | 143) ;; *) result=$? ;; esac; done
  wt_jobs=
  builtin wait
  return "$result"
}

# An EXIT trap waits for `close`.
trap() {
  if ((BASH_SUBSHELL == 0)) && [[ " ${*:2} " =~ \ (EXIT|exit|0)\  ]]; then WT_ON_EXIT=${1#-}; else builtin trap "$@"; fi
}

# Notes a failure inside $(...), which the command around it may hide.
wt_error() {
  if ((BASH_SUBSHELL)) && [[ $- == *e* || -n $wt_old_bash ]]; then echo "this failed: $1" >>"$wt_base.hidden"; fi
}

wt_exit() {
  local wt_status=$? wt_variable IFS=$' \t\n'
  set +eu
  builtin trap - ERR
  if ((wt_status == 0)) && [ -e "$wt_base.hidden" ]; then cp "$wt_base.hidden" "$wt_base.fault"; fi
  {
    for wt_variable in $(compgen -v); do
      case $wt_variable in
        wt_* | BASH* | COMP_* | EPOCH* | FUNCNAME | GROUPS | HISTCMD | IFS | LINENO | PIPESTATUS | *RANDOM | SECONDS | SHELLOPTS | DIRSTACK | PPID | UID | EUID | _) ;;
        *) declare -p "$wt_variable" ;;
      esac
    done
    declare -f
    printf 'cd %q\n' "$PWD"
  } >|"$wt_dir/state" 2>/dev/null
}

[ ! -f "$wt_dir/state" ] || . "$wt_dir/state" 2>/dev/null
builtin trap wt_exit EXIT
if [ "$wt_name" != cleanup ]; then
  wt_old_bash=
  shopt -s inherit_errexit 2>/dev/null || grep -q 'set +e' "$wt_base.sh" || wt_old_bash=1
  builtin trap 'wt_error "$BASH_COMMAND"' ERR
  set -eE -o pipefail
fi
. "$wt_base.sh"
