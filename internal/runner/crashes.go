package runner

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/wicked-testing/wicked-testing/internal/capture"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/shell"
)

// Only the start of a few logs is searched for a busy port.
const (
	logHead = 16 << 10
	maxLogs = 50
)

// lowestPort keeps a count or a size in a command from being taken for a port.
const lowestPort = 1025

var portBusy = lazyre.New(`(?i)address (?:already )?in use|EADDRINUSE|port \d* ?is (?:already )?in use`)

func (r *run) findCrashes(ctx context.Context) {
	crashes := r.session.Crashes(ctx)
	if len(crashes) == 0 && r.lostServer != "" {
		crashes = []capture.Failure{{Command: r.lostServer}}
	}
	for _, crash := range crashes {
		if crash.Line == 0 && len(r.Plan.Setup) > 0 {
			crash.Line = r.Plan.Setup[0].Line
		}
		crash.Command = r.masker.String(crash.Command)
		r.record.Crashes = append(r.record.Crashes, crash)
	}
}

// findLostServer looks for a server whose status we never see, because a wrapper took it or it was 0.
// busy are the ports that had a listener before Setup. It says what it found, if anything.
func (r *run) findLostServer(ctx context.Context, busy []int) string {
	scripts := r.setupScripts()
	port := r.namedPort(busy, scripts)
	if port == 0 {
		if r.setupSaidBusy() && !r.session.HasBackground() {
			return "a server found its address already in use"
		}
		return ""
	}
	alive, started := r.session.Survivors(ctx)
	launchers := slices.DeleteFunc(scripts, func(script string) bool { return !shell.LeavesJob(script) })
	if alive < max(started, len(launchers)) || r.setupSaidBusy() {
		return fmt.Sprintf("port %d was in use before the run, and the server is gone or found it busy", port)
	}
	return ""
}

func (r *run) setupSaidBusy() bool {
	texts := append(r.freshLogs(), r.outputs[0].stdout.start(), r.outputs[0].stderr.start())
	return slices.ContainsFunc(texts, func(text []byte) bool { return len(text) > 0 && portBusy().Match(text) })
}

// setupScripts are the starts of the project's shell scripts that Setup names.
func (r *run) setupScripts() (scripts []string) {
	var names []string
	for _, block := range r.Plan.Setup {
		names = append(names, strings.FieldsFunc(block.Code, func(c rune) bool { return strings.ContainsRune(" \t\n;&|()<>\"'", c) })...)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		path := filepath.Join(r.WorkDir, name)
		if !filepath.IsLocal(name) || !strings.ContainsAny(name, "./") {
			continue
		}
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		text := string(readStart(path))
		if first, _, _ := strings.Cut(text, "\n"); filepath.Ext(name) == ".sh" || strings.HasPrefix(first, "#!") && strings.Contains(first, "sh") {
			scripts = append(scripts, text)
		}
	}
	return scripts
}

// namedPort is the first of the ports that the scenario names, in its own text, a script or a variable that they read.
func (r *run) namedPort(ports []int, scripts []string) int {
	if len(ports) == 0 {
		return 0
	}
	texts, blocks := slices.Clone(scripts), slices.Clone(r.Plan.Setup)
	for _, step := range r.Plan.Steps {
		blocks = append(blocks, step.Blocks...)
	}
	for _, block := range blocks {
		texts = append(texts, block.Code)
	}
	words := wordsOf(strings.Join(texts, " "))
	for _, entry := range r.files.entries {
		if name, value, _ := strings.Cut(entry, "="); name != "WT_PORT" && (name == "PORT" || words[name]) {
			maps.Copy(words, wordsOf(value))
		}
	}
	for _, port := range ports {
		if port >= lowestPort && words[strconv.Itoa(port)] {
			return port
		}
	}
	return 0
}

func wordsOf(text string) map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) }) {
		words[word] = true
	}
	return words
}

func (r *run) freshLogs() (texts [][]byte) {
	for _, dir := range []string{r.files.temp, r.WorkDir, filepath.Join(r.WorkDir, "logs"), filepath.Join(r.WorkDir, "tmp")} {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			isLog := slices.Contains([]string{".log", ".out", ".err"}, filepath.Ext(entry.Name()))
			if !isLog || !entry.Type().IsRegular() || len(texts) == maxLogs {
				continue
			}
			if info, err := entry.Info(); err == nil && r.files.isFresh(info.ModTime()) {
				texts = append(texts, readStart(filepath.Join(dir, entry.Name())))
			}
		}
	}
	return texts
}

func readStart(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	text, _ := io.ReadAll(io.LimitReader(file, logHead))
	return text
}
