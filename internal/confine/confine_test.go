package confine_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/confine"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

var system = []string{"/usr", "/bin", "/lib", "/lib64", "/etc"}

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == confine.HelperArg {
		os.Exit(confine.Main(os.Args[2:]))
	}
	os.Exit(m.Run())
}

func needMechanism(t *testing.T) {
	t.Helper()
	if confine.Mechanism() == "" {
		testkit.Lacking(t, "needs Landlock or Seatbelt")
	}
}

func TestNothingIsReportedDeniedWithoutConfinement(t *testing.T) {
	if denied := confine.Probe(filepath.Join(t.TempDir(), "absent")); len(denied) > 0 {
		t.Errorf("denied = %v", denied)
	}
}

func TestMeasureFollowsThePolicy(t *testing.T) {
	needMechanism(t)
	outside := t.TempDir()
	for _, c := range []struct {
		policy confine.Policy
		want   []string
	}{
		{confine.Policy{Read: system}, []string{confine.ReadOutside, confine.Write, confine.Connect}},
		{confine.Policy{Read: system, Network: true}, []string{confine.ReadOutside, confine.Write}},
		{confine.Policy{Read: []string{"/"}, Network: true}, []string{confine.Write}},
		{confine.Policy{Read: system, Write: []string{os.TempDir()}}, []string{confine.Connect}},
	} {
		denied, err := confine.Measure(t.Context(), c.policy, outside)
		if err != nil || !slices.Equal(denied, c.want) {
			t.Errorf("%+v: denied %v, %v; want %v", c.policy, denied, err, c.want)
		}
	}
}

func TestAWrappedProgramWritesOnlyWhereAllowed(t *testing.T) {
	needMechanism(t)
	inside, outside := t.TempDir(), t.TempDir()
	policy := confine.Policy{Read: []string{"/", "/no/such/path"}, Write: []string{inside, os.DevNull}}
	for script, allowed := range map[string]bool{
		`mkdir "$1/a" "$1/b" && echo x >"$1/a/f" && ln "$1/a/f" "$1/b/f" && ls "$2" >/dev/null`: true,
		`echo x >"$2/f"`: false,
		`ln -s "$2" "$1/link" && touch "$1/link/f"`: false,
	} {
		argv, err := confine.Wrap(policy, "sh", "-c", script, "sh", inside, outside)
		testkit.Must(t, err)
		if out, err := exec.Command(argv[0], argv[1:]...).CombinedOutput(); (err == nil) != allowed {
			t.Errorf("%s: %v\n%s", script, err, out)
		}
	}
}
