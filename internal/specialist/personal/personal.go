// Package personal finds personal data and credentials in text. Values that are reserved for
// examples and tests do not count.
package personal

import (
	"regexp"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
)

// Match is one find, by its place in the text. It does not hold the value, so it is safe to show.
type Match struct {
	Kind       string
	Start, End int
}

// The kinds.
const (
	Email = "email address"
	Card  = "card number"
	SSN   = "social security number"
	IBAN  = "bank account number"
	Phone = "phone number"
	Token = "access token"
)

var detectors = []struct {
	kind    string
	pattern func() *regexp.Regexp
	real    func(string) bool
}{
	{Email, lazyre.New(`(?i)[\pL\d._%+-]+(?:@|%40)(?:[a-z\d-]+\.)+[a-z]{2,}\b`), realEmail},
	{Token, lazyre.New(`\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}|(?i:\bbearer )[\w.~+/-]{20,}`), func(s string) bool { return strings.ContainsAny(s, "0123456789") }},
	{IBAN, lazyre.New(`\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b`), realIBAN},
	{Card, lazyre.New(`\b(?:(?:4\d{3}|5[1-5]\d\d|6011)(?:[ -]?\d{4}){3}|3[47]\d\d[ -]?\d{6}[ -]?\d{5})\b`), realCard},
	{SSN, lazyre.New(`\b\d{3}-\d\d-\d{4}\b`), realSSN},
	{Phone, lazyre.New(`\B\+[1-9]\d{0,2}(?:[ -]?\(?\d{2,4}\)?){3,5}\b|\(\d{3}\) ?\d{3}-\d{4}\b`), realPhone},
}

// Find lists what the text holds, in order and without overlaps.
func Find(text string) (matches []Match) {
	offset := 0
	for line := range strings.Lines(text) {
		for _, m := range findInLine(line) {
			matches = append(matches, Match{m.Kind, offset + m.Start, offset + m.End})
		}
		offset += len(line)
	}
	return matches
}

// mayHold spares most lines the patterns, which are slow.
func mayHold(kind, line string, digits int) bool {
	switch kind {
	case Email:
		return strings.Contains(line, "@") || strings.Contains(line, "%40")
	case Token:
		return strings.Contains(line, "eyJ") || strings.Contains(strings.ToLower(line), "bearer ")
	}
	return digits >= 9
}

func findInLine(text string) (matches []Match) {
	digits := len(digitsOf(text))
	for _, d := range detectors {
		if !mayHold(d.kind, text, digits) {
			continue
		}
		for _, at := range d.pattern().FindAllStringIndex(text, -1) {
			if d.real(text[at[0]:at[1]]) && (d.kind == Email || !partOfMore(text, at[0], at[1])) {
				matches = append(matches, Match{d.kind, at[0], at[1]})
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b Match) int { return a.Start - b.Start })
	end := 0
	return slices.DeleteFunc(matches, func(m Match) bool {
		if m.Start < end {
			return true
		}
		end = m.End
		return false
	})
}

// partOfMore reports whether digits are a piece of a fraction or of a longer id.
func partOfMore(text string, start, end int) bool {
	joins := func(mark, beyond int) bool {
		return min(mark, beyond) >= 0 && max(mark, beyond) < len(text) && strings.IndexByte(".-", text[mark]) >= 0 &&
			strings.IndexByte("0123456789abcdef", text[beyond]) >= 0
	}
	return joins(start-1, start-2) || joins(end, end+1)
}

// Replace puts with's result in the place of each find.
func Replace(text string, with func(kind, value string) string) string {
	var out strings.Builder
	end := 0
	for _, m := range Find(text) {
		out.WriteString(text[end:m.Start] + with(m.Kind, text[m.Start:m.End]))
		end = m.End
	}
	return out.String() + text[end:]
}

// Redact puts each find's kind in its place.
func Redact(text string) string {
	return Replace(text, func(kind, _ string) string { return "[" + kind + "]" })
}

func realEmail(address string) bool {
	user, domain, _ := strings.Cut(strings.ToLower(strings.Replace(address, "%40", "@", 1)), "@")
	labels := strings.Split(domain, ".")
	if len(labels) < 2 {
		return false
	}
	// logo@2x.png and pkg@1.2.tgz are files.
	notPublic := []string{"test", "example", "invalid", "localhost", "local", "internal", "png", "jpg", "jpeg", "gif", "svg", "webp", "js", "css", "tgz", "service"}
	return !slices.Contains(notPublic, labels[len(labels)-1]) && labels[len(labels)-2] != "example" &&
		!slices.Contains([]string{"git", "noreply", "no-reply"}, user)
}

func digitsOf(text string) string {
	return strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, text)
}

func realCard(text string) bool {
	digits, sum := digitsOf(text), 0
	for i := range digits {
		digit := int(digits[len(digits)-1-i]-'0') * (1 + i%2)
		sum += digit/10 + digit%10
	}
	published := []string{"4242424242424242", "5555555555554444", "5105105105105100", "4012888888881881", "378282246310005", "371449635398431", "4000056655665556"}
	return sum%10 == 0 && !slices.Contains(published, digits) && !strings.Contains(digits, "000000") && !strings.Contains(digits, "111111")
}

func realSSN(text string) bool {
	return text[0] != '9' && text[:3] != "000" && text[:3] != "666" && text[4:6] != "00" && text[7:] != "0000" && text != "123-45-6789"
}

func realIBAN(text string) bool {
	text = strings.ReplaceAll(text, " ", "")
	rest := 0
	for _, r := range text[4:] + text[:4] {
		if r >= 'A' {
			rest = (rest*100 + int(r-'A') + 10) % 97
		} else {
			rest = (rest*10 + int(r-'0')) % 97
		}
	}
	return rest == 1 && len(text) >= 15 && !slices.Contains([]string{"DE89370400440532013000", "GB82WEST12345698765432", "GB29NWBK60161331926819"}, text)
}

func realPhone(text string) bool {
	digits := digitsOf(text)
	fictional := strings.Contains(digits, "555") && (text[0] == '(' || digits[0] == '1') ||
		strings.HasPrefix(digits, "447700900") || strings.HasPrefix(digits, "442079460")
	return len(digits) >= 10 && len(digits) <= 15 && !fictional
}
