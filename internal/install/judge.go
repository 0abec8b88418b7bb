package install

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/model"
	"github.com/wicked-testing/wicked-testing/internal/userconfig"
)

// checkJudge finds what would keep the judge from being recorded, before any file is changed.
func checkJudge(name string) error {
	known := append(userconfig.CLIs(), userconfig.API, userconfig.None)
	if name == "" || slices.Contains(known, name) {
		_, err := userconfig.Load()
		return err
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
	chosen := config
	if judge != config.Judge {
		// A model's name means nothing to another back end.
		chosen.Judge, chosen.Model = judge, ""
	}
	if judge == userconfig.API {
		// A host may not pass these variables on to its servers.
		chosen.URL, chosen.Model = cmp.Or(os.Getenv(userconfig.EnvURL), chosen.URL), cmp.Or(os.Getenv(userconfig.EnvModel), chosen.Model)
	}
	if o.DryRun || chosen == config {
		return judge, nil
	}
	return judge, userconfig.Save(chosen)
}

// measureJudge spends no tokens.
func measureJudge(ctx context.Context) (isolation, problem string) {
	judge, err := model.Choose(ctx, "")
	if err == nil {
		isolation, err = judge.Isolation(ctx)
	}
	if err != nil && !model.IsNone(err) {
		return "", err.Error()
	}
	return isolation, ""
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
