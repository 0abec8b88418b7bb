package install

import (
	"os"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/userconfig"
)

func checkJudge(name string) error {
	known := append(userconfig.CLIs(), userconfig.API, userconfig.None)
	if name == "" || slices.Contains(known, name) {
		return nil
	}
	return fault.Usage("--judge cannot be %q", name).WithFix("use %s", strings.Join(known, ", "))
}

// pickJudge records the judge that was asked for. Failing that it keeps a choice that the user has made,
// or takes a CLI on PATH, preferably one that was just installed into.
func pickJudge(o Options, targets []TargetReport) (string, error) {
	config, err := userconfig.Load()
	if err != nil {
		return "", err
	}
	judge := o.Judge
	if judge == "" {
		if chosen := os.Getenv(userconfig.EnvJudge); chosen != "" {
			return chosen, nil
		}
		if config.Judge != "" {
			return config.Judge, nil
		}
		if judge = preferredJudge(targets); judge == "" {
			return userconfig.None, nil
		}
	}
	if o.DryRun || judge == config.Judge {
		return judge, nil
	}
	// A model's name means nothing to another back end.
	config.Judge, config.Model = judge, ""
	return judge, userconfig.Save(config)
}

func preferredJudge(targets []TargetReport) string {
	installed := userconfig.Installed("")
	for _, name := range installed {
		if slices.ContainsFunc(targets, func(t TargetReport) bool { return t.CLI == name }) {
			return name
		}
	}
	if len(installed) > 0 {
		return installed[0]
	}
	return ""
}
