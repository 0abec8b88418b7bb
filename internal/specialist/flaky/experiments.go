package flaky

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/experiment"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/proc"
)

const (
	orderFamily, zoneFamily, localeFamily, loadFamily = "order", "zone", "locale", "load"
	portsFamily, filesFamily, networkFamily           = "ports", "files", "network"
	// fileLimit is the lowest default of a common system, that of macOS.
	fileLimit = 256
)

// family is one kind of change.
type family struct {
	name string
	// mayCure is set if the change could make a failing test pass.
	mayCure bool
	try     func(*hunt, context.Context) error
}

// Order comes last, because a sibling may leave state that no new copy undoes.
var families = []family{
	{zoneFamily, true, (*hunt).tryZones}, {localeFamily, true, (*hunt).tryLocales}, {filesFamily, false, (*hunt).tryFileLimit},
	{portsFamily, false, (*hunt).tryPorts}, {networkFamily, false, (*hunt).tryOffline}, {loadFamily, false, (*hunt).tryLoad},
	{orderFamily, true, (*hunt).tryOrder},
}

// firstRuns is how many runs an experiment gets before it is dropped for showing nothing.
func (h *hunt) firstRuns() int { return min(max(h.Repeats/20, 2), mostRuns/2) }

// zones have another date than UTC at any hour, summer time, and an offset that is no whole hour.
// The POSIX forms serve where there is no zone database.
var zones = []struct{ name, posix string }{
	{"Pacific/Kiritimati", "<+14>-14"}, {"Etc/GMT+12", "<-12>12"}, {"America/St_Johns", "NST3:30NDT,M3.2.0,M11.1.0"}, {"UTC", "UTC0"},
}

func (h *hunt) tryZones(ctx context.Context) error {
	var settings [][]string
	for _, zone := range zones {
		switch {
		case zone.name == "UTC" && strings.HasSuffix(time.Now().Format(time.RFC3339), "Z"):
		case diskfile.Exists(filepath.Join("/usr/share/zoneinfo", zone.name)):
			settings = append(settings, []string{"TZ=" + zone.name})
		default:
			settings = append(settings, []string{"TZ=" + zone.posix})
		}
	}
	return h.tryEnv(ctx, zoneFamily, []string{"TZ"}, settings)
}

// tryLocales sets LANG and not LC_ALL, so that a script which sets its own still has the last word.
func (h *hunt) tryLocales(ctx context.Context) error {
	var cleared []string
	for _, entry := range os.Environ() {
		if variable, value, _ := strings.Cut(entry, "="); value != "" && (strings.HasPrefix(variable, "LC_") || variable == "LANGUAGE") {
			cleared = append(cleared, variable+"=")
		}
	}
	listed, _ := proc.Run(ctx, proc.Command{Argv: []string{"locale", "-a"}}) // Without it, none counts as installed.
	installed := strings.Fields(strings.ToLower(strings.ReplaceAll(string(listed.Stdout), "-", "")))
	var settings [][]string
	var absent []string
	// Turkish has a decimal comma and its own rules for letter case.
	for _, locale := range []string{"C", "en_US.UTF-8", "tr_TR.UTF-8"} {
		setting := append([]string{"LANG=" + locale}, cleared...)
		if !slices.Contains(installed, strings.ToLower(strings.ReplaceAll(locale, "-", ""))) {
			setting, absent = append(setting, "PERL_BADLANG=0"), append(absent, locale)
		}
		if locale != os.Getenv("LANG") || len(cleared) > 0 {
			settings = append(settings, setting)
		}
	}
	if len(absent) > 0 {
		h.run.Note("Not installed here: %s. Only programs that bring their own locales, such as Node and Java, saw the full change.", strings.Join(absent, ", "))
	}
	return h.tryEnv(ctx, localeFamily, []string{"LANG", "LC_ALL"}, settings)
}

var localeAbsent = lazyre.New(`(?i)unsupported locale setting|cannot change locale|setting locale failed`)

func (h *hunt) tryEnv(ctx context.Context, family string, pins []string, settings [][]string) error {
	for _, variable := range pins {
		if _, pinned := h.lab.Pinned[variable]; pinned {
			h.record(trial{Family: family, Needless: "the scenario pins " + variable})
			return nil
		}
	}
	for _, env := range settings {
		t := trial{Family: family, Change: "with " + env[0], Condition: experiment.Condition{Env: env}}
		found, err := h.measure(ctx, t, experiment.Condition{}, h.firstRuns()-1)
		if err != nil {
			return err
		}
		if last := &h.Experiments[len(h.Experiments)-1]; localeAbsent().MatchString(last.Sample.Detail) {
			*last = trial{Family: family, Change: t.Change, NotRun: "that locale is not installed"}
		} else if found {
			break
		}
	}
	return nil
}

func (h *hunt) tryFileLimit(ctx context.Context) error {
	t := trial{Family: filesFamily, Change: fmt.Sprintf("with at most %d open files", fileLimit), Condition: experiment.Condition{MaxFiles: fileLimit}}
	_, err := h.measure(ctx, t, experiment.Condition{}, h.firstRuns())
	return err
}

// tryPorts takes only ports that are free. One that is not belongs to somebody else, such as a server that the target calls.
func (h *hunt) tryPorts(ctx context.Context) error {
	ports := slices.Compact(slices.Sorted(slices.Values(append(h.lab.NamedPorts(), h.ports...))))
	if ports = slices.DeleteFunc(ports, func(port int) bool { return !experiment.CanHold(port) }); len(ports) == 0 {
		h.record(trial{Family: portsFamily, Needless: "it names no free port, and was seen on no fixed one"})
		return nil
	}
	describe := func(ports []int) string { return "with port " + strings.Trim(fmt.Sprint(ports), "[]") + " taken" }
	ports, err := bisect(ports, func(some []int) (bool, error) {
		return h.shows(ctx, portsFamily, describe(some), experiment.Condition{Ports: some})
	})
	if err == nil {
		t := trial{Family: portsFamily, Change: describe(ports), Condition: experiment.Condition{Ports: ports}}
		_, err = h.measure(ctx, t, experiment.Condition{}, h.firstRuns())
	}
	return err
}

func (h *hunt) tryOffline(ctx context.Context) error {
	t := trial{Family: networkFamily, Change: "with no network but a loopback of its own", Condition: experiment.Condition{Offline: true}}
	_, err := h.measure(ctx, t, experiment.Condition{Apart: true}, h.firstRuns())
	return err
}

// tryLoad gets more runs than the others, since load makes a race likely and not certain.
func (h *hunt) tryLoad(ctx context.Context) error {
	t := trial{Family: loadFamily, Change: "under CPU load", Condition: experiment.Condition{Load: true}}
	_, err := h.measure(ctx, t, experiment.Condition{}, h.firstRuns()+1)
	return err
}

// shows reports whether a condition gives the odd result: once, or three times in a row where plain runs give it too.
func (h *hunt) shows(ctx context.Context, family, change string, c experiment.Condition) (bool, error) {
	needed := 1
	if h.Plain.mixed() {
		needed = fewestOdd
	}
	for range needed {
		if o, err := h.once(ctx, family, change, c); err != nil || !h.odd(o) {
			return false, err
		}
	}
	return true, nil
}

// bisect halves the suspects for as long as one half is enough.
func bisect[T any](suspects []T, enough func([]T) (bool, error)) ([]T, error) {
	if len(suspects) < 2 {
		return suspects, nil
	}
	for _, half := range [][]T{suspects[:len(suspects)/2], suspects[len(suspects)/2:]} {
		if found, err := enough(half); err != nil {
			return nil, err
		} else if found {
			return bisect(half, enough)
		}
	}
	return suspects, nil
}
