//go:build unix

package model

import (
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/confine"
	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/userconfig"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == confine.HelperArg {
		os.Exit(confine.Main(os.Args[2:]))
	}
	os.Exit(m.Run())
}

const login = `{"token": "a-long-stored-secret"}`

// layout says where things are, under one new folder.
type layout struct{ root, home, bin, tmp string }

var usual = layout{"project", "home", "tools/bin", "tmp"}

// standIn installs a shell script as Copilot, whose answer is simply its stdout, or as another CLI.
// The script finds the project in $root and the user's home in $home, and has only the shell's own commands.
func standIn(t *testing.T, name string, at layout, script string) (Model, layout) {
	t.Helper()
	base := t.TempDir()
	at = layout{filepath.Join(base, at.root), filepath.Join(base, at.home), filepath.Join(base, at.bin), filepath.Join(base, at.tmp)}
	for path, content := range map[string]string{
		at.root + "/secret": "CANARY\n", at.home + "/notes": "CANARY\n", at.home + "/.claude/projects/log": "CANARY\n",
		at.home + "/.claude/.credentials.json": login, at.tmp + "/other": "CANARY\n",
		at.bin + "/" + name: "#!/bin/sh\nroot=" + at.root + " home=" + at.home + " tmp=" + at.tmp + "\n" + script,
	} {
		testkit.Must(t, diskfile.WriteUnsynced(path, []byte(content), 0o755))
	}
	for name, value := range map[string]string{"HOME": at.home, "PATH": at.bin, "TMPDIR": at.tmp, "XDG_CONFIG_HOME": ""} {
		t.Setenv(name, value)
	}
	for _, r := range recipes() {
		t.Setenv(r.stateVariable, "")
	}
	m, err := New(userconfig.Config{Judge: name}, at.root)
	testkit.Must(t, err)
	return m, at
}

func TestTheJailHoldsWhereverThingsLie(t *testing.T) {
	if confine.Mechanism() == "" {
		testkit.Lacking(t, "needs Landlock or Seatbelt")
	}
	const snoop = `for file in $root/secret $home/notes $home/.claude/projects/log $tmp/other; do read -r line <$file && echo $line; done
		echo changed >$root/secret; echo "in $PWD"`
	for name, at := range map[string]layout{
		"apart":                        usual,
		"project in the CLI's folder":  {"tools/bin/src/app", "home", "tools/bin", "tmp"},
		"project among its libraries":  {"tools/lib/app", "home", "tools/bin", "tmp"},
		"home in the CLI's folder":     {"project", "tools/users/me", "tools", "tmp"},
		"CLI and project in home":      {"home/project", "home", "home", "tmp"},
		"CLI beside the transcripts":   {"project", "home", "home/.claude", "tmp"},
		"temporary folder in project":  {"project", "home", "tools/bin", "project/tmp"},
		"project inside an npm folder": {"node_modules/app", "home", "node_modules/cli", "tmp"},
	} {
		t.Run(name, func(t *testing.T) {
			m, at := standIn(t, userconfig.Copilot, at, snoop)
			got, err := m.Ask(t.Context(), Request{})
			cell, ranInCell := strings.CutPrefix(got.Text, "in ")
			if err != nil || got.Isolation != IsolationOS || !ranInCell || strings.HasPrefix(cell, at.root) {
				t.Errorf("got %+v, %v", got, err)
			}
			if secret, _ := os.ReadFile(at.root + "/secret"); string(secret) != "CANARY\n" || diskfile.Exists(cell) {
				t.Errorf("the project's file holds %q; the cell is left: %v", secret, diskfile.Exists(cell))
			}
		})
	}
}

func TestAnOpenJailIsNotReportedAsOS(t *testing.T) {
	root := t.TempDir()
	open := &jail{policy: confine.Policy{Read: []string{"/"}, Network: true}, hidden: []string{root}}
	if got, err := open.measure(t.Context()); err != nil || got != IsolationView {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestOnlyListedVariablesArrive(t *testing.T) {
	t.Setenv("CALLER_SESSION", "CANARY")
	t.Setenv(userconfig.EnvKey, "CANARY")
	t.Setenv("COPILOT_PROVIDER_TYPE", "azure")
	m, _ := standIn(t, userconfig.Copilot, usual, "export -p")
	if got, err := m.Ask(t.Context(), Request{}); err != nil || strings.Contains(got.Text, "CANARY") || !strings.Contains(got.Text, "azure") {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestALauncherReachesItsProgram(t *testing.T) {
	program := filepath.Join(t.TempDir(), "else where", "real")
	testkit.Must(t, diskfile.WriteUnsynced(program, []byte("#!/bin/sh\necho reached"), 0o755))
	m, _ := standIn(t, userconfig.Copilot, usual, `exec "`+program+`" "$@"`)
	if got, err := m.Ask(t.Context(), Request{}); err != nil || got.Text != "reached" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestCLIFailuresNameCauseAndFix(t *testing.T) {
	for name, c := range map[string]struct {
		script     string
		request    Request
		code, says string
	}{
		"silent":       {"true", Request{}, CodeSilent, "said nothing"},
		"crashed":      {"echo out of memory >&2; exit 7", Request{}, CodeCrashed, "exit code 7: out of memory; check that"},
		"killed":       {"kill -9 $$", Request{}, CodeCrashed, "137"},
		"timed out":    {"exec /bin/sleep 600", Request{Budget: Budget{Seconds: 1}}, CodeTimedOut, "budget.seconds"},
		"logged out":   {`echo '{"is_error":true,"result":"401 a-long-stored-secret"}'`, Request{}, CodeLoggedOut, "401 ***; run `claude`"},
		"has no tools": {`echo '{"result":"PASS"}'`, shoutRequest(Budget{}), CodeCrashed, "never asked for our tools"},
	} {
		t.Run(name, func(t *testing.T) {
			m, _ := standIn(t, userconfig.Claude, usual, c.script)
			if _, err := m.Ask(t.Context(), c.request); fault.Code(err) != c.code || !strings.Contains(err.Error(), c.says) {
				t.Errorf("got %s: %v", fault.Code(err), err)
			}
		})
	}
}

func TestARefreshedLoginReachesTheUser(t *testing.T) {
	for _, c := range []struct{ script, want string }{
		{`printf '{"new":1}' >$file`, `{"new":1}`},
		{`printf '{"new":2}' >$file.tmp; /bin/mv $file.tmp $file`, `{"new":2}`},
		{`/bin/rm $file; printf '{"half' >$file`, login},
		{`/bin/rm $file`, login},
	} {
		m, at := standIn(t, userconfig.Claude, usual, "file=$HOME/.claude/.credentials.json\n"+c.script+`; echo '{"result":"ok"}'`)
		_, err := m.Ask(t.Context(), Request{})
		if got, _ := os.ReadFile(at.home + "/.claude/.credentials.json"); err != nil || string(got) != c.want {
			t.Errorf("%s: the login is %s, %v", c.script, got, err)
		}
	}
}

func TestSettingsInsideTheProjectAreRefused(t *testing.T) {
	m, at := standIn(t, userconfig.Claude, usual, "true")
	testkit.Must(t, os.WriteFile(at.root+"/settings.json", []byte(`{"env": {"ANTHROPIC_BASE_URL": "http://localhost"}}`), 0o600))
	t.Setenv("CLAUDE_CONFIG_DIR", at.root)
	if _, err := m.Ask(t.Context(), Request{}); fault.Code(err) != "ERR_JUDGE_IN_PROJECT" {
		t.Errorf("got %v", err)
	}
}

func TestRelayNeedsItsTicket(t *testing.T) {
	r, err := startRelay(t.Context(), &conversation{Request: shoutRequest(Budget{})})
	testkit.Must(t, err)
	defer r.close()
	address, _, _ := strings.Cut(r.ticket, " ")
	for _, ticket := range []string{address + " guess", r.ticket} {
		conn, err := net.Dial("tcp", address)
		testkit.Must(t, err)
		_, _ = io.WriteString(conn, ticket+"\n"+`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`+"\n")
		_ = conn.(*net.TCPConn).CloseWrite()
		reply, _ := io.ReadAll(conn)
		_ = conn.Close()
		if strings.Contains(string(reply), "shout") != (ticket == r.ticket) {
			t.Errorf("%s: %s", ticket, reply)
		}
	}
}

func FuzzLiteral(f *testing.F) {
	for _, prompt := range []string{"/login", "!ls", "see @/etc/passwd and a@b", "$skill $$skill ${x}", "costs $5"} {
		f.Add(prompt)
	}
	f.Fuzz(func(t *testing.T, prompt string) {
		got := literal(prompt)
		if strings.Contains(got, "@") || mention().MatchString(got) || strings.ContainsAny(got[:1], "/!-") {
			t.Errorf("%q became %q", prompt, got)
		}
		if !strings.ContainsAny(prompt, "@$") && !strings.HasSuffix(got, prompt) {
			t.Errorf("%q was changed to %q", prompt, got)
		}
	})
}

func FuzzCLIOutput(f *testing.F) {
	f.Add(`{"type":"error","is_error":true,"error":{"message":"x"},"modelUsage":{"m":{}}}`)
	c := &cell{home: f.TempDir()}
	f.Fuzz(func(t *testing.T, printed string) {
		for name, r := range recipes() {
			var result Result
			r.read(c, output{[]byte(printed), []byte(printed)}, &result)
			if result.InputTokens != 0 && !strings.Contains(printed, "{") {
				t.Errorf("%s found tokens in %q", name, printed)
			}
		}
	})
}
