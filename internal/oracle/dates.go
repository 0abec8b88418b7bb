package oracle

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
)

// period is a stretch of time that a question names, and how many words it took. A relative one has no end.
type period struct {
	start, end string
	words      int
}

var (
	numericDate = lazyre.New(`^(\d{4})[-/.](\d\d?)(?:[-/.](\d\d?)(t[\d:.+z-]+)?)?$`)
	dayOfMonth  = lazyre.New(`^(\d\d?)(?:st|nd|rd|th)?$`)
	yearNumber  = lazyre.New(`^20\d\d$`)
	shortSpan   = lazyre.New(`^(\d{1,4})([hdw])$`)
)

// takeDates sets Since and Until from the periods in the question, and blanks their words. Days are UTC days.
func (q *question) takeDates(now time.Time) {
	for i := 0; i < len(q.words); i++ {
		w := q.lower(i)
		p := cmp.Or(absolute(w, q.at(i-1), now), relative(w, now), named(w, now))
		if p.words == 0 {
			continue
		}
		lead := q.at(i - 1)
		if lead == "the" {
			lead = q.at(i - 2)
		}
		switch {
		case among(lead, "before until till"):
			q.Until = p.start
		case q.Since != "" && among(lead, "to and through"):
			q.Until = p.end
		case among(lead, "on in during") && !slices.ContainsFunc(w, func(s string) bool { return among(s, "later after onward onwards") }):
			q.Since, q.Until = p.start, p.end
		default:
			q.Since = p.start
		}
		q.blank(i, p.words)
	}
}

func day(t time.Time) string { return t.Format(time.DateOnly) }

// calendar is one day, or a whole month if dayNumber is 0. An impossible date is kept as written, for the ledger to refuse.
func calendar(year, month, dayNumber, words int) period {
	p := period{start: fmt.Sprintf("%04d-%02d-%02d", year, month, max(dayNumber, 1)), words: words}
	start, _ := time.Parse(time.DateOnly, p.start)
	if p.end = day(start.AddDate(0, 0, 1)); dayNumber == 0 {
		p.end = day(start.AddDate(0, 1, 0))
	}
	return p
}

func number(text string) int {
	n, _ := strconv.Atoi(text) // 0 stands for none
	return n
}

func nth(words []string, i int) string {
	if i < 0 || i >= len(words) {
		return ""
	}
	return words[i]
}

func absolute(w []string, lead string, now time.Time) period {
	if m := numericDate().FindStringSubmatch(w[0]); m != nil {
		if m[4] != "" {
			return period{start: strings.ToUpper(w[0]), words: 1}
		}
		return calendar(number(m[1]), number(m[2]), number(m[3]), 1)
	}
	leads := among(lead, "since in during from after before until of between and to")
	if year := number(w[0]); leads && yearNumber().MatchString(w[0]) {
		return period{fmt.Sprint(year, "-01-01"), fmt.Sprint(year+1, "-01-01"), 1}
	}
	month, dayNumber, words := monthAndDay(w)
	hasYear := yearNumber().MatchString(nth(w, words))
	switch {
	case month == 0, dayNumber == 0 && !hasYear && !leads:
		return period{}
	case hasYear:
		return calendar(number(w[words]), month, dayNumber, words+1)
	}
	if p := calendar(now.Year(), month, dayNumber, words); p.start <= day(now) {
		return p
	}
	return calendar(now.Year()-1, month, dayNumber, words)
}

// monthAndDay reads "3 March", "3rd of March", "March 3" or "March".
func monthAndDay(w []string) (month, dayNumber, words int) {
	if m := dayOfMonth().FindStringSubmatch(w[0]); m != nil {
		if words = 2; nth(w, 1) == "of" {
			words = 3
		}
		return monthNumber(nth(w, words-1)), number(m[1]), words
	}
	if m := dayOfMonth().FindStringSubmatch(nth(w, 1)); m != nil {
		return monthNumber(w[0]), number(m[1]), 2
	}
	return monthNumber(w[0]), 0, 1
}

func monthNumber(word string) int {
	for m := time.January; m <= time.December; m++ {
		if len(word) >= 3 && strings.HasPrefix(strings.ToLower(m.String()), word) {
			return int(m)
		}
	}
	return 0
}

// relative reads "last week", "past 3 days", "last 24h" and "two weeks ago".
func relative(w []string, now time.Time) period {
	i, looksBack := 0, among(w[0], "last past previous")
	if looksBack {
		i++
	}
	amount, unit := 1, ""
	if m := shortSpan().FindStringSubmatch(nth(w, i)); m != nil {
		amount, unit, looksBack = number(m[1]), m[2], true
	} else {
		if n := max(quantity(nth(w, i)), vagueQuantity(nth(w, i))); n > 0 {
			if amount, i = n, i+1; nth(w, i) == "of" {
				i++
			}
		}
		unit = strings.TrimSuffix(nth(w, i), "s")
	}
	if nth(w, i+1) == "ago" {
		i, looksBack = i+1, true
	}
	if start := back(now, min(amount, 100_000), unit); looksBack && start != "" {
		return period{start: start, words: i + 1}
	}
	return period{}
}

func back(now time.Time, n int, unit string) string {
	switch unit {
	case "minute", "min":
		return stamp.Format(now.Add(-time.Duration(n) * time.Minute))
	case "hour", "hr", "h":
		return stamp.Format(now.Add(-time.Duration(n) * time.Hour))
	case "day", "d", "night":
		return day(now.AddDate(0, 0, -n))
	case "week", "w":
		return day(now.AddDate(0, 0, -7*n))
	case "fortnight", "sprint":
		return day(now.AddDate(0, 0, -14*n))
	case "month":
		return day(now.AddDate(0, -n, 0))
	case "quarter":
		return day(now.AddDate(0, -3*n, 0))
	case "year":
		return day(now.AddDate(-min(n, 1000), 0, 0))
	}
	return ""
}

// named reads "today", "yesterday", "this week", "start of the month" and "last Friday".
func named(w []string, now time.Time) period {
	switch {
	case w[0] == "today":
		return period{start: day(now), words: 1}
	case among(w[0], "yesterday overnight"):
		return period{start: back(now, 1, "day"), words: 1}
	case w[0] == "this":
		return startOf(nth(w, 1), now, 2)
	case among(w[0], "start beginning") && nth(w, 1) == "of" && among(nth(w, 2), "the this"):
		return startOf(nth(w, 3), now, 4)
	}
	for daysAgo := range 8 {
		then := now.AddDate(0, 0, -daysAgo)
		weekday := strings.ToLower(then.Weekday().String())
		if w[0] == weekday {
			return period{day(then), day(then.AddDate(0, 0, 1)), 1}
		}
		if w[0] == "last" && nth(w, 1) == weekday && daysAgo > 0 {
			return period{day(then), day(then.AddDate(0, 0, 1)), 2}
		}
	}
	return period{}
}

func startOf(unit string, now time.Time, words int) period {
	switch unit {
	case "morning", "afternoon", "evening", "day":
		return period{start: day(now), words: words}
	case "week":
		return period{start: back(now, (int(now.Weekday())+6)%7, "day"), words: words}
	case "month":
		return period{start: back(now, now.Day()-1, "day"), words: words}
	case "year":
		return period{start: back(now, now.YearDay()-1, "day"), words: words}
	}
	return period{}
}

// quantity reads a count in digits or as a word, and is 0 for anything else.
func quantity(word string) int {
	counted := strings.Fields("one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty")
	if i := slices.Index(counted, word); i >= 0 {
		return i + 1
	}
	if tens, ones, found := strings.Cut(word, "-"); found && strings.HasSuffix(tens, "ty") && quantity(tens) > 0 && slices.Contains(counted[:9], ones) {
		return quantity(tens) + quantity(ones)
	}
	round := map[string]int{"dozen": 12, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "ninety": 90, "hundred": 100}
	return cmp.Or(max(number(word), 0), round[word])
}

func vagueQuantity(word string) int {
	return map[string]int{"a": 1, "an": 1, "couple": 2, "few": 3}[word]
}
