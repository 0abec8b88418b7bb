package floor

import (
	"encoding/json"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

func TestAFailureUnderLoadGetsOneMoreTry(t *testing.T) {
	const (
		failsOnce       = `test -e tried || { touch tried; exit 1; }`
		failsEachItsWay = `test -e tried && exit 2; touch tried; exit 1`
	)
	for _, c := range []struct {
		script string
		load   float64
		want   Outcome
		flaky  bool
	}{{failsOnce, 2, Pass, true}, {failsOnce, 0.5, NewFailure, false}, {"exit 1", 2, NewFailure, false}, {failsEachItsWay, 2, FlakyTwice, false}} {
		checks, err := json.Marshal(map[string][]string{"test": {"sh", "check.sh"}})
		testkit.Must(t, err)
		p := testkit.NewProject(t, map[string]string{settingsPath: string(checks), "check.sh": ""})
		t.Setenv("HOME", p.Home)
		t.Setenv("XDG_CONFIG_HOME", p.Home)
		p.Commit("base")
		p.Write("check.sh", c.script)
		s, err := begin(t.Context(), Options{Root: p.Root, Base: "HEAD"})
		testkit.Must(t, err)
		s.load = func() float64 { return c.load }
		result, err := s.decideAndRecord(t.Context(), nil)
		testkit.Must(t, err)
		if got := result.Checks[0]; got.Outcome != c.want || got.Flaky != c.flaky {
			t.Errorf("%s at load %v: %+v", c.script, c.load, got)
		}
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	for _, text := range []string{`{`, `{"tests":"x"}`, `{"test":true}`, `{"test":[]}`, `{"timeout_s":14401}`, `{"timeout_s":0}`} {
		if _, err := loadSettings([]byte(text)); err == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}
