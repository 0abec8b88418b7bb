package runner

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/wicked-testing/wicked-testing/internal/capture"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
)

// Only the start of a few logs is searched for a busy port.
const (
	logHead = 16 << 10
	maxLogs = 50
)

var portBusy = lazyre.New(`(?i)address already in use|EADDRINUSE`)

func (r *run) findCrashes(ctx context.Context) {
	crashes := r.session.Crashes(ctx)
	if len(crashes) == 0 && r.setupFoundPortBusy {
		crashes = []capture.Failure{{Command: "a server that found its address already in use", ExitCode: 1}}
	}
	for _, crash := range crashes {
		if crash.Line == 0 && len(r.Plan.Setup) > 0 {
			crash.Line = r.Plan.Setup[0].Line
		}
		crash.Command = r.masker.String(crash.Command)
		r.record.Crashes = append(r.record.Crashes, crash)
	}
}

// diedOnBusyPort finds a server whose status we never see, because a wrapper script took it or it was 0:
// Setup has left nothing running, and its output or a fresh log says that the port was busy.
func (r *run) diedOnBusyPort() bool {
	saidSo := func(text []byte) bool { return len(text) > 0 && portBusy().Match(text) }
	setup := r.outputs[0]
	texts := append(r.freshLogs(), setup.stdout.start(), setup.stderr.start())
	return slices.ContainsFunc(texts, saidSo) && !r.session.HasBackground()
}

func (r *run) freshLogs() (texts [][]byte) {
	for _, dir := range []string{r.files.temp, r.WorkDir, filepath.Join(r.WorkDir, "logs"), filepath.Join(r.WorkDir, "tmp")} {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			isLog := slices.Contains([]string{".log", ".out", ".err"}, filepath.Ext(entry.Name()))
			if !isLog || !entry.Type().IsRegular() || len(texts) == maxLogs {
				continue
			}
			if info, err := entry.Info(); err == nil && info.ModTime().After(r.files.began.Add(-clockTick)) {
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
