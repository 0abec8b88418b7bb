package install_test

import (
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/doctor"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

func diagnose(p *testkit.Project) (exit int, statuses map[string]string) {
	var diagnosis struct{ Checks []doctor.Check }
	exit, statuses = p.RunJSON(&diagnosis, "doctor").Exit, map[string]string{}
	for _, check := range diagnosis.Checks {
		statuses[check.Name] = check.Status
	}
	return exit, statuses
}

func TestDoctorPassesASoundMachineAndChangesNoProject(t *testing.T) {
	p := homeWith(t, nil)
	before := contents(t, p.Root)
	exit, statuses := diagnose(p)
	for _, name := range []string{"bash", "git", "key", "handshake", "ledger"} {
		if exit != 0 || statuses[name] != doctor.OK {
			t.Errorf("exit %d, and %s is %q", exit, name, statuses[name])
		}
	}
	wantSame(t, "doctor", before, contents(t, p.Root))
}

func TestDoctorFindsWhatIsBroken(t *testing.T) {
	for check, damage := range map[string]func(*testkit.Project){
		"bash": func(p *testkit.Project) {
			p.Write("old/bash", "#!/bin/sh\necho 2.05\n")
			p.Env = append(p.Env, "PATH="+p.Path("old"))
		},
		"git":    func(p *testkit.Project) { p.Env = append(p.Env, "PATH="+p.Home) },
		"key":    func(p *testkit.Project) { p.Env = append(p.Env, "XDG_CONFIG_HOME="+p.Path("config")) },
		"ledger": func(p *testkit.Project) { p.Write(".wicked-testing/verdicts/torn.json", `{"id": "torn", `) },
		"cursor": func(p *testkit.Project) {
			writeHome(p, ".cursor/mcp.json", `{"mcpServers": {"wicked-testing": {"command": "/gone"}}}`)
		},
		"judge": func(p *testkit.Project) { p.Env = append(p.Env, "WICKED_TESTING_JUDGE=api") },
	} {
		t.Run(check, func(t *testing.T) {
			p := homeWith(t, nil)
			damage(p)
			if exit, statuses := diagnose(p); exit != 1 || statuses[check] != doctor.Fail {
				t.Errorf("exit %d with %v", exit, statuses)
			}
		})
	}
}
