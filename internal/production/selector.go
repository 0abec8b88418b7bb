package production

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
)

// selector is PromQL's metric{label="value"}. A sample's series in a metrics file is written the same way.
type selector struct {
	metric string
	labels []label
}

type label struct {
	name, operator, value string
	pattern               *regexp.Regexp
}

var (
	metricName = lazyre.New(`^\s*([a-zA-Z_:][\w:]*)\s*(\{?)`)
	nextLabel  = lazyre.New(`^\s*([a-zA-Z_]\w*)\s*(=~|!~|!=|=)\s*(?:"((?:[^"\\]|\\.)*)"|'([^']*)')\s*,?`)
)

func parseSelector(text string) (selector, error) {
	s, rest, err := cutSelector(text)
	if err == nil && strings.TrimSpace(rest) != "" {
		err = fmt.Errorf(`%.80q is not a plain selector of a counter, such as http_requests_total{code=~"5.."}`, text)
	}
	return s, err
}

// cutSelector reads the selector that text starts with.
func cutSelector(text string) (s selector, rest string, err error) {
	start := metricName().FindStringSubmatch(text)
	if start == nil {
		return s, "", fmt.Errorf("%.80q does not start with a metric's name", text)
	}
	if s.metric, rest = start[1], text[len(start[0]):]; start[2] == "" {
		return s, rest, nil
	}
	for {
		if after, closed := strings.CutPrefix(strings.TrimSpace(rest), "}"); closed {
			return s, after, nil
		}
		parts := nextLabel().FindStringSubmatch(rest)
		if parts == nil {
			return s, "", fmt.Errorf("the labels of %.80q are malformed", text)
		}
		l := label{name: parts[1], operator: parts[2]}
		l.value, err = strconv.Unquote(`"` + parts[3] + `"`)
		if l.value += parts[4]; err == nil && strings.HasSuffix(l.operator, "~") {
			l.pattern, err = regexp.Compile("^(?:" + l.value + ")$")
		}
		if err != nil {
			return s, "", fmt.Errorf("the label %s of %.80q: %w", l.name, text, err)
		}
		s.labels, rest = append(s.labels, l), rest[len(parts[0]):]
	}
}

func (s selector) String() string {
	if len(s.labels) == 0 {
		return s.metric
	}
	labels := make([]string, len(s.labels))
	for i, l := range s.labels {
		labels[i] = l.name + l.operator + strconv.Quote(l.value)
	}
	return s.metric + "{" + strings.Join(labels, ",") + "}"
}

// withAnyValuesBeyond keeps the labels that whole has too, and asks of the others only that they exist.
func (s selector) withAnyValuesBeyond(whole selector) selector {
	loose := selector{metric: s.metric}
	for _, l := range s.labels {
		if !slices.ContainsFunc(whole.labels, func(other label) bool { return other.name == l.name && other.value == l.value }) {
			l = label{name: l.name, operator: "!="}
		}
		loose.labels = append(loose.labels, l)
	}
	return loose
}

func (s selector) selects(series selector) bool {
	return s.metric == series.metric && !slices.ContainsFunc(s.labels, func(l label) bool {
		value := ""
		if i := slices.IndexFunc(series.labels, func(other label) bool { return other.name == l.name }); i >= 0 {
			value = series.labels[i].value
		}
		matches := value == l.value
		if l.pattern != nil {
			matches = l.pattern.MatchString(value)
		}
		return matches == strings.HasPrefix(l.operator, "!")
	})
}
