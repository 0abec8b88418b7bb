package guide

import (
	"slices"
	"strings"
)

// The placeholders.
const (
	rawID     = "{id}"
	escapedID = "{id:re}"
	allIDs    = "{ids:re|}"
	qualifier = "{q}"
	allFiles  = "{files}"
)

// escape quotes an id for a runner's pattern. It quotes more than regexp.QuoteMeta, as some runners need.
func escape(id string) string {
	var quoted strings.Builder
	for _, r := range id {
		if strings.ContainsRune(`\.+*?()|[]{}^$#&-~`, r) {
			quoted.WriteByte('\\')
		}
		quoted.WriteRune(r)
	}
	return quoted.String()
}

func alternation(tests []Test) string {
	ids := make([]string, len(tests))
	for i, test := range tests {
		ids[i] = escape(test.ID)
	}
	return strings.Join(ids, "|")
}

// fill replaces placeholders in one pass, so that one inside an id stays as it is.
func fill(tokens []string, pairs ...string) []string {
	replacer, filled := strings.NewReplacer(pairs...), make([]string, len(tokens))
	for i, token := range tokens {
		filled[i] = replacer.Replace(token)
	}
	return filled
}

func fillTest(tokens []string, test Test) []string {
	return fill(tokens, rawID, test.ID, escapedID, escape(test.ID), allIDs, escape(test.ID), qualifier, test.Q)
}

func mentions(tokens []string, placeholders ...string) bool {
	return slices.ContainsFunc(tokens, func(token string) bool {
		return slices.ContainsFunc(placeholders, func(placeholder string) bool { return strings.Contains(token, placeholder) })
	})
}

// splitPerID finds the span of tokens that repeats for each test.
func splitPerID(tokens []string) (before, perID, after []string) {
	first, end := len(tokens), len(tokens)
	for i := range tokens {
		if mentions(tokens[i:i+1], rawID, escapedID, qualifier) {
			first, end = min(first, i), i+1
		}
	}
	return tokens[:first], tokens[first:end], tokens[end:]
}

// fillTests gives tokens for several tests at once.
func fillTests(tokens []string, tests []Test) []string {
	if len(tests) == 0 {
		return nil
	}
	before, perID, after := splitPerID(tokens)
	all := alternation(tests)
	filled := fill(before, allIDs, all)
	for _, test := range tests {
		filled = append(filled, fillTest(perID, test)...)
	}
	return append(filled, fill(after, allIDs, all)...)
}

// join adds tokens to an argv. Those before their first -- go before the argv's --, and the rest go last.
func join(argv, extra []string) []string {
	cut := func(tokens []string) (front, back []string, found bool) {
		if i := slices.Index(tokens, "--"); i >= 0 {
			return tokens[:i], tokens[i+1:], true
		}
		return tokens, nil, false
	}
	front, back, split := cut(argv)
	extraFront, extraBack, extraSplit := cut(extra)
	if !split && !extraSplit {
		return slices.Concat(argv, extra)
	}
	return slices.Concat(front, extraFront, []string{"--"}, back, extraBack)
}

// FillFiles puts files in the place of {files}. It gives nil when there are none, or one would read as a flag.
func FillFiles(tokens, files []string) (filled []string) {
	if len(files) == 0 || slices.ContainsFunc(files, func(file string) bool { return strings.HasPrefix(file, "-") }) {
		return nil
	}
	for _, token := range tokens {
		if token == allFiles {
			filled = append(filled, files...)
		} else {
			filled = append(filled, strings.ReplaceAll(token, allFiles, strings.Join(files, " ")))
		}
	}
	return filled
}

// SelectsByQualifier reports whether the check can tell apart tests of one id under different qualifiers.
func (c *Check) SelectsByQualifier() bool {
	return mentions(c.Alone.Run, qualifier) && mentions(c.Deselect.Append, qualifier)
}
