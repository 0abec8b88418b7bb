package contract

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/big"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
)

// test applies the matcher to a single value. The error is for a matcher that we cannot apply.
func (m matcher) test(want, got any) (expected string, holds bool, err error) {
	number, isNumber := got.(json.Number)
	text, isText := got.(string)
	if !isText {
		text = show(got)
	}
	switch m.kind() {
	case "equality":
		return show(want), sameValue(want, got), nil
	case "type":
		return "a value like " + show(want), reflect.TypeOf(want) == reflect.TypeOf(got), nil
	case "notEmpty":
		return "a value that is not empty", reflect.TypeOf(want) == reflect.TypeOf(got) && got != nil && text != "", nil
	case "regex":
		pattern, err := regexp.Compile(`^(?:` + m.Regex + `)$`)
		return "a match of " + m.Regex, err == nil && got != nil && pattern.MatchString(text), err
	case "include":
		return fmt.Sprintf("a text with %q", m.Value), isText && strings.Contains(text, fmt.Sprint(m.Value)), nil
	case "number":
		return "a number", isNumber, nil
	case "integer":
		return "an integer", isNumber && !strings.ContainsAny(number.String(), ".eE"), nil
	case "decimal":
		return "a decimal number", isNumber && strings.ContainsAny(number.String(), ".eE"), nil
	case "boolean":
		return "true or false", text == "true" || text == "false", nil
	case "null":
		return "null", got == nil, nil
	case "statusCode":
		return fmt.Sprint("the status ", m.Status), statusIn(m.Status, text), nil
	case "datetime", "timestamp", "date", "time":
		format := cmp.Or(m.Format, m.Timestamp, m.Date, m.Time)
		layout, err := layoutOf(format)
		_, unparsed := time.Parse(layout, text)
		return "a time as " + format, isText && unparsed == nil, err
	}
	return "", false, fmt.Errorf("the matcher %q is not supported", m.kind())
}

func sameValue(want, got any) bool {
	a, wantNumber := want.(json.Number)
	b, gotNumber := got.(json.Number)
	if !wantNumber || !gotNumber || a == b {
		return reflect.DeepEqual(want, got)
	}
	const precision = 1024
	x, _, errA := big.ParseFloat(a.String(), 10, precision, big.ToNearestEven)
	y, _, errB := big.ParseFloat(b.String(), 10, precision, big.ToNearestEven)
	return errA == nil && errB == nil && x.Cmp(y) == 0
}

func statusIn(allowed any, status string) bool {
	if codes, isList := allowed.([]any); isList {
		return slices.ContainsFunc(codes, func(code any) bool { return fmt.Sprint(code) == status })
	}
	classes := map[string]string{"info": "1", "success": "2", "redirect": "3", "clientError": "4", "serverError": "5", "nonError": "123", "error": "45"}
	return status != "" && strings.Contains(classes[fmt.Sprint(allowed)], status[:1])
}

var formatPart = lazyre.New(`'[^']*'|y+|M+|d+|H+|m+|s+|S+|X+|Z+|E+|z+|.`)

// layoutOf turns Java's date pattern into Go's.
func layoutOf(format string) (layout string, err error) {
	fields := map[string]string{
		"yyyy": "2006", "yy": "06", "MM": "01", "MMM": "Jan", "dd": "02", "d": "2", "HH": "15", "mm": "04", "ss": "05", "SSS": "000", "SSSSSS": "000000",
		"X": "Z07", "XX": "Z0700", "XXX": "Z07:00", "Z": "-0700", "EEE": "Mon", "z": "MST", "'T'": "T", "'Z'": "Z",
	}
	for _, part := range formatPart().FindAllString(format, -1) {
		if strings.Contains("-/:., ", part) {
			fields[part] = part
		}
		if layout += fields[part]; fields[part] == "" {
			layout = ""
			break
		}
	}
	if layout == "" {
		return "", fmt.Errorf("the date format %q is not supported", format)
	}
	return layout, nil
}
