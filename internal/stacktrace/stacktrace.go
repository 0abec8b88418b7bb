// Package stacktrace finds a Go, Python, Node or Java stack trace in a log.
package stacktrace

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/lexer"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// Trace is an error and where it arose. Of chained exceptions it is the root cause, followed by the frames of the others.
type Trace struct {
	// Language is JavaScript for any Node trace.
	Language lexer.Language `json:"language"`
	Message  string         `json:"message"`
	// Frames start at the innermost.
	Frames []Frame `json:"frames"`
}

// Frame is one call. A Java frame's file has its package's folders.
type Frame struct {
	Function string `json:"function,omitempty"`
	File     string `json:"file"`
	Line     int    `json:"line"`
}

// The patterns are not anchored at the start, since logs put a time or a name before each line.
var (
	goFile      = lazyre.New(`(?:^|\s)(\S+\.go):(\d{1,9})(?: \+0x[0-9a-f]+.*)?$`)
	goFunction  = lazyre.New(`(\S+)\([^()]*\)$|created by (\S+)`)
	goMessage   = lazyre.New(`\b(?:panic(?: serving \S+)?|fatal error): (.+?)(?: \[recovered.*)?$`)
	pythonFrame = lazyre.New(`File "([^"]+)", line (\d{1,9})(?:, in (\S+))?`)
	javaFrame   = lazyre.New(`\bat (?:\S*/)?([\w$.]+)\.([\w$<>]+)\((\w+\.(?:java|kt|scala|groovy)):(\d{1,9})\)`)
	nodeFrame   = lazyre.New(`\bat (?:async )?(?:(.+?) \()?(?:file://|webpack:///?)?([^()]*?[a-zA-Z>][^()]*?):(\d{1,9}):\d+\)?(?: \{)?$`)
	exception   = lazyre.New(`(?:^|\s)((?:[\w$]+\.)*\w*(?:Error|Exception|Throwable|Exit|Interrupt|DoesNotExist|Timeout)\b(?: \[\w+\])?(?::.*)?)$`)
)

// Parse returns nil when the text has no frame. It also reads a trace whose line ends are escaped, as in a JSON log.
func Parse(text string) *Trace {
	if strings.Count(text, `\n`) > strings.Count(text, "\n") {
		text = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "", `\t`, "\t", `\"`, `"`, `"}`, "\n", `","`, "\n", `":"`, "\n").Replace(text)
	}
	lines := strings.Split(textfile.Plain(string(textfile.Decode([]byte(text)))), "\n")
	for i := range lines {
		lines[i] = strings.TrimRight(textfile.Clip(lines[i], 2000), " \t")
	}
	var best *Trace
	for _, t := range []*Trace{parseGo(lines), parsePython(lines), parseJava(lines), parseNode(lines)} {
		if len(t.Frames) > 0 && (best == nil || len(t.Frames) > len(best.Frames)) {
			best = t
		}
	}
	return best
}

func frame(function, file, line string) Frame {
	number, _ := strconv.Atoi(line)
	return Frame{function, strings.ReplaceAll(file, `\`, "/"), number}
}

// parseGo reads the first goroutine, which is the one that failed.
func parseGo(lines []string) *Trace {
	t := &Trace{Language: lexer.Go}
	for i, line := range lines {
		if m := goMessage().FindStringSubmatch(line); m != nil && t.Frames == nil {
			t.Message = cmp.Or(t.Message, m[1])
		}
		if strings.Contains(line, "goroutine ") && strings.HasSuffix(line, "]:") && t.Frames != nil {
			break
		}
		if file := goFile().FindStringSubmatch(line); file != nil && i > 0 {
			if m := goFunction().FindStringSubmatch(lines[i-1]); m != nil {
				// Frames above a panic are those of the code that recovered it.
				if m[1] == "panic" {
					t.Frames = t.Frames[:0]
					continue
				}
				t.Frames = append(t.Frames, frame(m[1]+m[2], file[1], file[2]))
			}
		}
	}
	return t
}

// parsePython goes by margins: the message is the first line that stands further left than the frames.
func parsePython(lines []string) *Trace {
	t := &Trace{Language: lexer.Python}
	var frames []Frame
	margin := 0
	flush := func() {
		slices.Reverse(frames)
		t.Frames, frames = append(t.Frames, frames...), nil
	}
	for _, line := range lines {
		if m := pythonFrame().FindStringSubmatch(line); m != nil {
			frames, margin = append(frames, frame(m[3], m[1], m[2])), max(strings.Index(line, `File "`)-2, 0)
		} else if frames != nil && len(line) > margin && line[margin] != ' ' {
			t.Message = cmp.Or(t.Message, strings.ToValidUTF8(line[margin:], ""))
			flush()
		}
	}
	flush()
	return t
}

func parseJava(lines []string) *Trace {
	t := &Trace{Language: lexer.Java}
	var frames []Frame
	suppressed := false
	for _, line := range lines {
		before, cause, isCause := strings.Cut(line, "Caused by: ")
		switch m := javaFrame().FindStringSubmatch(line); {
		case strings.Contains(line, "Suppressed: "):
			suppressed = true
		case isCause && (!suppressed || !strings.HasSuffix(before, "\t")):
			t.Message, t.Frames, frames, suppressed = cause, append(frames, t.Frames...), nil, false
		case m != nil && !suppressed:
			folder := strings.ReplaceAll(m[1][:strings.LastIndex(m[1], ".")+1], ".", "/")
			frames = append(frames, frame(m[1]+"."+m[2], folder+m[3], m[4]))
		case frames == nil && t.Frames == nil:
			t.Message = cmp.Or(exceptionIn(line), t.Message)
		}
	}
	t.Frames = append(frames, t.Frames...)
	return t
}

func parseNode(lines []string) *Trace {
	t := &Trace{Language: lexer.JavaScript}
	var frames []Frame
	for _, line := range lines {
		if m := nodeFrame().FindStringSubmatch(line); m != nil {
			frames = append(frames, frame(m[1], m[2], m[3]))
		} else if _, cause, isCause := strings.Cut(line, "[cause]: "); isCause {
			t.Message, t.Frames, frames = cause, append(frames, t.Frames...), nil
		} else if frames == nil && t.Frames == nil {
			t.Message = cmp.Or(exceptionIn(line), t.Message)
		}
	}
	t.Frames = append(frames, t.Frames...)
	return t
}

func exceptionIn(line string) string {
	if m := exception().FindStringSubmatch(line); m != nil {
		return m[1]
	}
	return ""
}
