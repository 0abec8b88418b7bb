package production

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/jsonarg"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
)

const (
	codeInvalidSLO = "ERR_SLO_INVALID"
	usualSLOFile   = "slos.yaml"
	maxSLOBytes    = 1 << 20
	maxSLOs        = 100
	// lowestObjective also catches 0.999, written where 99.9 was meant.
	lowestObjective = 1
)

// slo is an objective: the percentage of events that must be good.
type slo struct {
	Name      string  `yaml:"name"`
	Objective float64 `yaml:"objective"`
	Window    string  `yaml:"window"`
	Total     string  `yaml:"total"`
	Bad       string  `yaml:"bad"`
	Good      string  `yaml:"good"`

	total, part selector
}

var duration = lazyre.New(`^[1-9]\d{0,3}[dw]$`)

// readSLOs reads objectives from a file or from the argument itself.
func readSLOs(ctx context.Context, project grant.ReadProject, given jsonarg.Text, from source) ([]*slo, error) {
	name, text := "slos", []byte(strings.TrimSpace(string(given)))
	if !bytes.ContainsAny(text, "{\n") {
		name = cmp.Or(string(text), usualSLOFile)
		abs, _, err := project.Resolve(name)
		if err == nil && len(text) == 0 && !diskfile.Exists(abs) {
			return assumedSLOs(ctx, from)
		}
		if text, err = project.ReadText(name, maxSLOBytes); err != nil {
			return nil, err
		}
	}
	slos, err := parseSLOs(text)
	if err != nil {
		return nil, fault.New(codeInvalidSLO, "%s: %w", name, err).WithFix("write a list of {name, objective, total, and bad or good}")
	}
	return slos, nil
}

func parseSLOs(text []byte) ([]*slo, error) {
	var shape any
	if err := yaml.Unmarshal(text, &shape); err != nil {
		return nil, err
	}
	var file struct {
		SLOs []*slo `yaml:"slos"`
	}
	var into any = &file
	if _, isList := shape.([]any); isList {
		into = &file.SLOs
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(into); err != nil && shape != nil {
		return nil, err
	}
	if len(file.SLOs) == 0 || len(file.SLOs) > maxSLOs {
		return nil, fmt.Errorf("there must be 1 to %d objectives", maxSLOs)
	}
	for i, s := range file.SLOs {
		if err := cmp.Or(s, &slo{}).prepare(); err != nil {
			return nil, fmt.Errorf("objective %d: %w", i+1, err)
		}
	}
	return file.SLOs, nil
}

func (s *slo) prepare() (err error) {
	s.Name, s.Window = cmp.Or(s.Name, s.Total), cmp.Or(s.Window, "30d")
	switch {
	case math.IsNaN(s.Objective) || s.Objective <= lowestObjective || s.Objective >= 100:
		return errors.New("objective must be a percentage below 100, such as 99.9")
	case s.Total == "" || (s.Bad == "") == (s.Good == ""):
		return errors.New("it needs total, and either bad or good")
	case !duration().MatchString(s.Window):
		return errors.New("window must be days or weeks, such as 30d")
	}
	if s.total, err = parseSelector(s.Total); err == nil {
		s.part, err = parseSelector(s.Bad + s.Good)
	}
	return err
}

// assumedSLOs is for a project that states none: 99.9% of requests without a server error, under the commonest names.
func assumedSLOs(ctx context.Context, from source) ([]*slo, error) {
	const metric = "http_requests_total"
	for _, label := range []string{"code", "status", "status_code"} {
		s := &slo{Name: "availability (assumed)", Objective: 99.9, Total: metric, Bad: metric + "{" + label + `=~"5.."}`}
		if err := s.prepare(); err != nil {
			return nil, err
		}
		if _, found, err := from.count(ctx, s.part.withAnyValuesBeyond(s.total), from.windows(s)[0]); err != nil || found {
			return []*slo{s}, err
		}
	}
	return nil, fault.New("ERR_NO_WINDOW_DATA", "there are no objectives, and no %s with a status to assume one from", metric).
		WithFix("give slos, or write %s", usualSLOFile)
}

// events counts a window's events. A counter of errors often does not exist until the first error,
// so its absence counts as none, but only while its metric and labels do exist: a typo must not read as health.
func (s *slo) events(ctx context.Context, from source, window string) (total, bad float64, err error) {
	total, found, err := from.count(ctx, s.total, window)
	if err != nil {
		return 0, 0, err
	}
	if !found || total == 0 {
		return 0, 0, noData(fmt.Sprintf("%s counted nothing (window: %s)", s.total, window))
	}
	part, found, err := from.count(ctx, s.part, window)
	if err == nil && !found && s.Bad != "" {
		_, found, err = from.count(ctx, s.part.withAnyValuesBeyond(s.total), window)
	}
	// Prometheus extrapolates each series by itself, so a part can come out a little over its whole.
	const slack = 1.01
	switch {
	case err != nil:
		return 0, 0, err
	case !found:
		return 0, 0, noData(fmt.Sprintf("no series has the name and labels of %s (window: %s)", s.part, window))
	case math.IsNaN(total+part) || math.IsInf(total+part, 0) || part < 0 || total < 0 || s.Good != "" && part > total*slack:
		return 0, 0, noData(fmt.Sprintf("%g of %g events cannot be right: check that %s counts a part of %s", part, total, s.part, s.total))
	case s.Good != "":
		return total, max(0, total-part), nil
	}
	return total, part, nil
}
