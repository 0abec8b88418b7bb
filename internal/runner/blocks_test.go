package runner_test

import (
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/plan"
)

// In each of these the line marked #! fails the step, and no later line runs.
var failing = []string{
	"true\nfalse #!", "false | tail -1 #!", "false | head -1 #!", "echo x >f\n! grep -q x f #!", "false && echo ok #!",
	"true && false && true #!", "true && ! true #!", "false || false #!", "export X=$(false) #!", "declare -r X=\"a $(false)\" #!",
	"X=$(false) #!", "X=$(false)$(true) #!", "X=$(false; true) #!", "X=($(false)) #!", "echo `false` #!", "X=$(false) true #!",
	"echo \"$(echo \"$(false)\")\" #!", "test -z \"$(no-such-program)\" #!", "[[ -z $(grep x missing) ]] #!",
	"for x in $(false); do :; done #!", "cat <<EOF\n$(false #!\n)\nEOF", "cat <(false) #!", "while read -r x; do :; done < <(false) #!",
	"false #!\necho \"exit: $?\"", "false #!\nrc=$?\necho \"exit: $rc\"", "false #!\nprintf '%s' $? >&2", "false #!\n: $?",
	"false | true #!\necho ${PIPESTATUS[0]}", "false #!\necho $? | tee log",
	"f() {\n  false #!\n  true\n}\nf", "f() {\n  local x=$(false) #!\n}\nf", "f() {\n  ! true #!\n  true\n}\ng() { f; true; }\ng",
	"f() {\n  false #!\n  true\n}\nf | cat", "f() {\n  false #!\n  true\n}\nx=$(f)", "f() {\n  exit 4 #!\n}\nf",
	"(\n  false #!\n  true\n)", "{\n  false && true #!\n  true\n} >/dev/null", "if true; then\n  ! true #!\nfi",
	"for i in 1 2; do\n  test $i = 2 #!\ndone", "for i in 1; do\n  false && echo ok #!\n  true\ndone", "for i in 1 2; do false && break; done #!",
	"echo a | while read -r x; do\n  false #!\n  true\ndone", "case a in a)\n  false && true #!\n  ;;\nesac",
	"[[ a == b ]] #!", "((1 > 2)) #!", "echo $((1/0)) #!", "echo ${nothing:?} #!", "set -u\necho $nothing #!", "echo >/no/such/file #!",
	"eval 'false; true' #!", "eval '! true; true' #!", "bash -c 'false; true' #!", "bash -c \"false | cat\" #!", "sh -c 'false; true' #!",
	"bash -c 'true\nfalse && true #!\ntrue'", "! no-such-program #!", "! grep -q x missing #!", "! cat missing | grep -q x #!",
	"! { echo x; false; } | grep -q x #!", "false &\nwait #!", "trap 'exit 0' EXIT\nfalse #!", "trap 'exit 0' ERR\nfalse #!", "trap - ERR\nfalse #!",
	"set +e\nset -e\nfalse #!", "read -r line #!", "exit 3 #!", "exec false #!", "kill -9 $$ #!", "echo 'unclosed #!", "time false #!",
	"echo 'false; true' >lib.sh\n. ./lib.sh #!", "{ seq 100000; exit 1; } | head -1 #!", "export X=$(false) || exit 1 #!",
	"cat <<EOF | false #!\ntext\nEOF", "! cat <<EOF #!\ntext\nEOF", "set -x\nfalse && true #!", "IFS=1\nexport X=$(false) #!",
	"sh -c 'false; echo $?' #!", "(trap 'exit 0' EXIT; false) #!", "diff <(grep a missing) /dev/null #!", "[ \"$(cat missing | grep -c x)\" = 0 ] #!",
	"echo | false #!", "f() {\n  false #!\n  true\n}\nf && echo ok", "(false; true) && echo ok #!", "true && { false; true; } && true #!",
	"x=$(false; true) && true #!", "! grep -q x missing && true #!", "echo $(false) && true #!",
	"x=1\nbash -c \"echo $x; false | cat; true\" #!", "bash -uc 'false; true' #!", "env A=1 timeout 90 bash -o nounset -c '! true; true' #!",
	"x=1\nsh -c \"false; echo $x\" #!", "x=false\neval \"$x && true; true\" #!", "x='false; true'\neval \"$x\" #!", "eval \"$(false)\" #!",
	"x='false; true'\nbash -c \"$x\" #!", "bash -c \"echo $(false)\" #!", "bash <<'EOF'\n! true #!\ntrue\nEOF", "bash -s a <<EOF\necho $HOME\nfalse | cat #!\nEOF",
	"sh <<EOF #!\nfalse\ntrue\nEOF", "bash <<<'false; true' #!", "bash -c 'false; true' &\nwait $! #!", "false | cat &\nwait #!",
	"echo 'false; true' | bash #!", "echo '! true; true' | bash -s #!", "printf '%s\\n' false true | bash #!", "echo 'false; true' | sh #!",
	"cat <<'EOF' | bash\nfalse | cat #!\ntrue\nEOF", "echo a > >(cat; exit 3) #!", "echo a | tee >(cat) >(cat; false) #!",
	"echo 'f() { false; true; }' >lib.sh\n. ./lib.sh\nf && true #!", "echo 'trap : EXIT; false; true' >lib.sh\n. ./lib.sh #!",
}

func TestAFailureAnywhereFailsTheStepAtItsLine(t *testing.T) {
	t.Parallel()
	inEachBash(t, func(t *testing.T, wrapper []string) {
		for _, code := range failing {
			tr := newTrial(t, code+"\necho reached", "echo $kept").withSetup("kept=yes")
			tr.Wrapper = wrapper
			step, line := tr.run().Steps[0], 100+strings.Count(code[:strings.Index(code, "#!")], "\n")
			if f := step.Failure; f == nil || f.Line != line || strings.Contains(tr.text(step.Stdout), "reached") {
				t.Errorf("%q: failure %+v, want line %d; stdout %q, stderr %q", code, f, line, tr.text(step.Stdout), tr.text(step.Stderr))
			}
			tr.wantStdout(tr.Steps[1], "yes")
		}
	})
}

var honest = map[string]string{
	"yes | head -1":                               "y",
	"yes | cat | head -1":                         "y",
	"seq 300000 | head -1":                        "1",
	"seq 300000 | grep -q 1 && echo found":        "found",
	"if seq 300000 | grep -q 1; then echo ok; fi": "ok",
	"x=$(seq 300000 | head -1); echo $x":          "1",
	"head -1 <(yes)":                              "y",
	"! seq 3 | grep -q 9; ! false; echo ok":       "ok",
	"false || echo handled":                       "handled",
	"false || echo $?":                            "1",
	"false && echo a || echo b":                   "b",
	"set +e\nfalse\n! true\nx=$(false; echo a)\nexport y=$(false)\nbash -c 'false; echo b'\necho $x": "b\na",
	"(exit 3)\nrc=$?\ntest $rc = 3 && echo ok":                                                       "ok",
	"false\nif [ $? -ne 0 ]; then echo no; fi":                                                       "no",
	"false\ncase $? in 1) echo one;; esac":                                                           "one",
	"x=$(exit 2)\n(($? == 2)); echo ok":                                                              "ok",
	"false | true\ntest \"${PIPESTATUS[*]}\" = '1 0'; echo ok":                                       "ok",
	"true | true\ntest \"${PIPESTATUS[*]}\" = '0 0'; echo ok":                                        "ok",
	"f() { false; echo went on; }\nif f; then :; fi":                                                 "went on",
	"f() { x=$(false; echo a); ! true; echo $x; }\nf || true":                                        "a",
	"f() { [ -n \"$1\" ] && echo $1; echo end; }\nf":                                                 "end",
	"for i in 1 2 3; do [ $i = 2 ] && echo $i; done\necho end":                                       "2\nend",
	"for i in 1 2 3; do echo $i | grep -q 2 && break; done; echo $i":                                 "2",
	"n=0; ((n++)); let n--; ((n += 0)); echo $n":                                                     "0",
	"touch f; test \"$(grep -c x f)\" = 0; for x in $(grep x f); do :; done; echo ok":                "ok",
	"mkdir d\ncd $_\nbasename $PWD":                                                                  "d",
	"cat\necho after":                                                                                "after",
	"cat <<EOF | tr a b\na $(echo a)\nEOF":                                                           "b b",
	"cat <<-EOF && echo b\n\t$(echo a)\n\tEOF":                                                       "a\nb",
	"echo a >f; echo $(<f) `echo \\`echo b\\``":                                                      "a b",
	"echo a |& cat; echo $( (echo b) | cat)":                                                         "a\nb",
	"sleep 0 & echo a & wait":                                                                        "a",
	"for i in 1; do true & done; { true & }; wait; echo ok":                                          "ok",
	"sleep 100 &\nkill $!\nwait\necho ok":                                                            "ok",
	"f() { echo $1 | cat; }\nexport -f f\necho a | xargs bash -c 'f $0'":                             "a",
	"bash -c 'false; test $? = 1; echo \"$1\" | cat' - a":                                            "a",
	"eval 'x=1; false || echo $x'":                                                                   "1",
	"echo a\nexit 0\necho b":                                                                         "a",
	"trap 'echo bye' EXIT\necho a\nexit":                                                             "a\nbye",
	"exec echo replaced":                                                                             "replaced",
	"exec 3>&1 >/dev/null; echo a; echo b >&3":                                                       "b",
	"echo a >/dev/stdout; echo b >/dev/stdout":                                                       "a\nb",
	"set -euo pipefail -C; IFS=; set -- a; echo $(echo $1) | cat":                                    "a",
	"[[ ab =~ a(.) ]]\necho ${BASH_REMATCH[1]} # comment":                                            "b",
	"echo a \\\n  b |\n  # why\n  cat &&\n  echo c":                                                  "a b\nc",
	"shopt -s extglob\ncase ab in @(ab|c)) echo ok;; esac":                                           "ok",
	"f() ( echo é )\nfunction g { f; }\ng":                                                           "é",
	"set +e\nfalse && echo a\n! true && echo b\ntrue && echo c":                                      "c",
	"f() { false && echo a; true && echo b; }\nif f; then :; fi":                                     "b",
	"true || false && echo a":                                                                        "a",
	"mkdir d && cd $_ && basename $PWD":                                                              "d",
	"(trap 'echo bye' EXIT; set -e; false) || true":                                                  "bye",
	"x='a  b'; bash -c \"y='$x'; echo \\\"\\$y\\\" \\`echo c\\` $(echo d) | cat\"":                   "a  b c d",
	"x=a; bash -c 'echo '$x' \"$0\"' b":                                                              "a b",
	"n=v; eval \"$n=1\"; eval \"$(echo '# note'; echo w=2)\"; eval \"\"; echo $v$w":                  "12",
	"x=a; bash <<EOF\ny=\"b\\\\\\\\\"\necho $x \"\\$y\" $(echo c) | cat\nEOF":                        "a b\\ c",
	"bash <<-'EOF' | cat\n\tx=a\n\tseq 300000 | head -1\n\techo $x\n\tEOF":                           "1\na",
	"echo 'cat' >s.sh; bash s.sh <<EOF\nfalse\nEOF":                                                  "false",
	"bash -c 'seq 300000 | head -1'":                                                                 "1",
	"sh -c 'false || echo a'; sh -c 'false; test $? = 1; echo 1'":                                    "a\n1",
	"while :; do echo y; sleep 0.1; done | head -1":                                                  "y",
	"[ \"$(echo a | grep x | wc -l)\" = 0 ]; diff <(grep x /dev/null) /dev/null; test -z \"`echo a | grep x`\"; echo ok": "ok",
	"(trap 'echo $?; exit' EXIT; true)": "0",
	"x=a; echo \"false || echo $x\" | bash; printf 'false; test $? = 1; echo b' | bash; cat <<EOF | sh\necho $x\nEOF": "a\nb\na",
	"echo 'false; echo a' >s.sh; cat s.sh | bash": "a",
	"echo a | tee >(grep x >f) >(cat >g); : >g":   "a",
	"exec 3> >(cat); echo a":                      "a",
	"# nothing":                                   "",
}

func TestHonestScriptsPassAndPrintWhatBashWould(t *testing.T) {
	t.Parallel()
	inEachBash(t, func(t *testing.T, wrapper []string) {
		for code, want := range honest {
			tr := newTrial(t, code)
			tr.Wrapper = wrapper
			step := tr.run().Steps[0]
			if got, stderr := tr.text(step.Stdout), tr.text(step.Stderr); got != want || step.ExitCode != 0 || strings.Contains(stderr, "__wt") {
				t.Errorf("%q printed %q, want %q; failure %+v; stderr %q", code, got, want, step.Failure, stderr)
			}
		}
	})
}

func TestACoprocessThatFailsHasCrashed(t *testing.T) {
	t.Parallel()
	for code, want := range map[string]int{"coproc { exit 3; }\nwhile kill -0 $! 2>/dev/null; do sleep 0.05; done": 1, "coproc true\nwait": 0} {
		if tr := newTrial(t, code).run(); len(tr.Crashes) != want || tr.Steps[0].ExitCode != 0 {
			t.Errorf("%q: crashes %+v, failure %+v", code, tr.Crashes, tr.Steps[0].Failure)
		}
	}
}

func TestOnlyTheLastCommandIsLast(t *testing.T) {
	t.Parallel()
	for code, want := range map[string]bool{
		"true\nfalse": true, "true && false": true, "exit 1": true, "x=$(false)": true, "(true; false)": true, "echo | false": true,
		"if true; then false; fi": true, "f() { true; false; }\nf": true, "f() { true && exit 1; true; }\nf": true, "! true": true,
		"set +e\nfalse": true, "false\nexit $?": true, "bash -c 'true; exit 1'": true, "sh -c 'exit 1'": true, "exec false": true,
		"false\nfalse": false, "false; false": false, "false && false": false, "(false; false)": false, "false || exit 1\nfalse": false,
		"f() { false; false; }\nf": false, "f() { false; }\nf\nfalse": false, "echo $(false)": false, "for i in 1 2; do false; done": false,
		"bash -c 'false; exit 1'": false, "false | cat": false, "false | false": false, "false | cat | tee log": false,
		"false | tee log": true, "echo | false | tee log": true, "seq 300000 | false": true, "false | cat || true\nfalse": true,
	} {
		if step := newTrial(t, code).run().Steps[0]; step.ExitCode != 1 || step.Failure.Last != want {
			t.Errorf("%q: failure %+v, want code 1 and Last %v", code, step.Failure, want)
		}
	}
}

func TestARedirectionThatCannotBeOpenedIsNotTheCommandsFailure(t *testing.T) {
	t.Parallel()
	inEachBash(t, func(t *testing.T, wrapper []string) {
		for code, ran := range map[string]bool{
			"sort -c <none": false, "sort -c in >no/out": false, "sort -c <in 2>>no/out": false, "<none sort -c": false,
			"true && sort -c <none": false, "(sort -c) <none": false, "{ sort -c; } <none": false, "sort -c <none | tee log": false,
			"f() { sort -c; }\nf <none": false, "f() { sort -c <none; }\nf": false, "x=$(sort -c <none)": false,
			"bash -c 'sort -c <none'": false, "eval 'sort -c <none'": false, "sort -c <<EOF >no/out\nb\na\nEOF": false,

			"sort -c <in": true, "<in sort -c >out 2>&1": true, "(sort -c) <in": true, "{ true; sort -c; } <in": true,
			"sort -c <in | tee log >out": true, "f() { sort -c; }\nf <in": true, "bash -c 'sort -c <in'": true, "bash -c 'sort -c' <in": true,
			"eval 'sort -c <in'": true, "sort -c <<EOF >out\nb\na\nEOF": true, "sort -c < <(cat in)": true, "set -C; sort -c <in": true,
			"! true <in": true, "echo a >no/out": true, "x=$(sort -c <in)": true,
		} {
			tr := newTrial(t, "printf 'b\\na\\n' >in\n"+code)
			tr.Wrapper = wrapper
			if step := tr.run().Steps[0]; step.ExitCode != 1 || step.Failure.Last != ran {
				t.Errorf("%q: failure %+v, want code 1 and Last %v", code, step.Failure, ran)
			}
		}
	})
}

func TestANegatedCommandThatNeverRanHasNotSaidNo(t *testing.T) {
	t.Parallel()
	inEachBash(t, func(t *testing.T, wrapper []string) {
		for code, want := range map[string]int{
			"! grep -q x <none": 126, "! sort -c <none\ntrue": 126, "! echo a | grep x >no/out": 126, "! sort -c <none && true": 126,
			"f() { ! grep -q x <$1; }\nf in\nf none": 126, "for f in in none; do ! grep -q x <$f; done": 126, "bash -c '! grep -q x <none'": 126,

			"! grep -q a <in": 1, "! (sort -c) <none": 1, "! grep -q x <in": 0, "! echo a | grep x >out": 0, "! sort -c <in >out 2>&1 && true": 0,
			"for i in 1 2; do ! grep -q x <in; done": 0, "! echo a >no/out": 0, "bash -c '! grep -q x <in'": 0, "set -C; ! grep -q x <in": 0,
			"! grep x <<EOF >out\na\nEOF": 0, "! bash -c 'exit 1' <in": 0,
		} {
			tr := newTrial(t, "printf 'b\\na\\n' >in\n"+code)
			tr.Wrapper = wrapper
			if step := tr.run().Steps[0]; step.ExitCode != want {
				t.Errorf("%q: failure %+v, want code %d", code, step.Failure, want)
			}
		}
	})
}

func TestPrintingTheStatusHandlesItOnlyWhereTheAuthorAssertsOnIt(t *testing.T) {
	t.Parallel()
	for assertion, want := range map[*plan.Assertion]int{
		{Target: plan.Stdout, Operator: plan.Contains, Origin: plan.FromAssert}:    0,
		{Target: plan.Output, Operator: plan.Matches, Origin: plan.FromExpect}:     0,
		{Target: plan.Stderr, Operator: plan.Contains, Origin: plan.FromAssert}:    1,
		{Target: plan.Stdout, Operator: plan.NotEmpty, Origin: plan.FromAssert}:    1,
		{Target: plan.Stdout, Operator: plan.Contains, Origin: plan.FromCaller}:    1,
		{Target: plan.Stdout, Operator: plan.HumanReview, Origin: plan.FromExpect}: 1,
	} {
		tr := newTrial(t, "false\necho \"exit: $?\"")
		tr.Plan.Steps[0].Assertions = []plan.Assertion{*assertion}
		if got := tr.run().Steps[0].ExitCode; got != want {
			t.Errorf("%+v: exit %d, want %d", assertion, got, want)
		}
	}
}

func TestStateCarriesOnHoweverAStepEnds(t *testing.T) {
	t.Parallel()
	const set = "plain='a\nb'; list=(x 'y z'); export GIVEN=1; unset HOME; f() { echo \"f $1\" | cat; }; mkdir sub; cd sub\n"
	const show = `echo "$plain" "${list[1]}" $(sh -c 'echo $GIVEN$plain') ${HOME-none} $(f 1) ${PWD##*/}`
	inEachBash(t, func(t *testing.T, wrapper []string) {
		for _, end := range []string{"true", "false", "exit 3", "g() { exit 0; }; g", "exec true", "set -u; : $nothing", "set +e", "exec >/dev/null"} {
			tr := newTrial(t, set+end, show, "false\ntrue").withCleanup("false\n" + show)
			tr.Wrapper = wrapper
			tr.run().wantStdout(tr.Steps[1], "a\nb y z 1 none f 1 sub")
			tr.wantStdout(*tr.Cleanup, "a\nb y z 1 none f 1 sub")
			if tr.Steps[2].ExitCode == 0 {
				t.Errorf("after %q a later step is no longer strict", end)
			}
		}
	})
}
