package coverage

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
)

const (
	maxLine = 1 << 24
	// maxGoLines bounds the lines that a Go report's blocks span, since a short report can name very many.
	maxGoLines = 20_000_000
)

// hit records a line as lcov and Cobertura give it. Counts may be huge, in exponent form, or negative after an overflow.
func (r *Report) hit(path, number, count string) error {
	line, lineErr := strconv.Atoi(strings.TrimSpace(number))
	hits, hitsErr := strconv.ParseFloat(strings.TrimSpace(count), 64)
	if lineErr != nil || hitsErr != nil || line < 0 || line > maxLine || path == "" {
		return fmt.Errorf("line %.20q with count %.20q in file %.80q makes no sense", number, count, path)
	}
	if line > 0 {
		r.mark(path, line, hits > 0)
	}
	return nil
}

func (r *Report) readLCOV(text string) error {
	path := ""
	for line := range strings.Lines(text) {
		switch tag, value, _ := strings.Cut(strings.TrimSpace(line), ":"); tag {
		case "SF":
			path = value
		case "end_of_record":
			path = ""
		case "DA":
			fields := append(strings.Split(value, ","), "")
			if err := r.hit(path, fields[0], fields[1]); err != nil {
				return err
			}
		}
	}
	if path != "" {
		return fmt.Errorf("it is cut short in the record of %.80q", path)
	}
	return nil
}

func (r *Report) readCobertura(text []byte) error {
	var report struct {
		XMLName xml.Name `xml:"coverage"`
		Sources []string `xml:"sources>source"`
		Classes []struct {
			File  string `xml:"filename,attr"`
			Lines []struct {
				Number string `xml:"number,attr"`
				Hits   string `xml:"hits,attr"`
			} `xml:"lines>line"`
		} `xml:"packages>package>classes>class"`
	}
	decoder := xml.NewDecoder(bytes.NewReader(text))
	// The text is UTF-8 by now, whatever it declares.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	if err := decoder.Decode(&report); err != nil {
		return err
	}
	r.sources = report.Sources
	for _, class := range report.Classes {
		for _, line := range class.Lines {
			if err := r.hit(class.File, line.Number, line.Hits); err != nil {
				return err
			}
		}
	}
	return nil
}

var goBlock = lazyre.New(`^(.+):(\d{1,7})\.\d+,(\d{1,7})\.\d+ (\d+) (\d+)$`)

// readGo takes a line for covered when a block on it ran. With -coverpkg each block comes once for each test binary.
func (r *Report) readGo(text string) error {
	type block struct {
		path        string
		first, last int
		ran         bool
	}
	seen, spanned := map[block]bool{}, 0
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line == "" || strings.HasPrefix(line, "mode:") {
			continue
		}
		m := goBlock().FindStringSubmatch(line)
		if m == nil {
			return fmt.Errorf("%.80q is not a block", line)
		}
		b := block{path: m[1], ran: strings.Trim(m[5], "0") != ""}
		b.first, _ = strconv.Atoi(m[2])
		b.last, _ = strconv.Atoi(m[3])
		if m[4] == "0" || seen[b] {
			continue
		}
		seen[b] = true
		if spanned += max(b.last-b.first, 0); spanned > maxGoLines {
			return errors.New("it spans more than 20 million lines")
		}
		for n := b.first; n <= b.last; n++ {
			r.mark(b.path, n, b.ran)
		}
	}
	return nil
}
