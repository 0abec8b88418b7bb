package runner

import (
	"maps"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/capture"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/mask"
	"github.com/wicked-testing/wicked-testing/internal/plan"
	"github.com/wicked-testing/wicked-testing/internal/proc"
)

const (
	depthVariable    = "WICKED_TESTING_DEPTH"
	judgeKeyVariable = "WICKED_TESTING_JUDGE_KEY"
	maxDepth         = 3
)

// environment is what the steps are given. Of two entries with one name, the later counts.
type environment struct {
	entries    []string
	masker     *mask.Masker
	temp, port string
}

// CheckDepth refuses a run inside too many others, as when a scenario runs itself.
func CheckDepth() error {
	if depth() >= maxDepth {
		return fault.New("ERR_RECURSION", "stopped at depth %d: a scenario is being run from inside a scenario, again and again", maxDepth).
			WithFix("remove the step that runs its own scenario")
	}
	return nil
}

func depth() int {
	n, _ := strconv.Atoi(os.Getenv(depthVariable))
	return max(n, 0)
}

func newEnvironment(options Options, temp string) (*environment, error) {
	if err := CheckDepth(); err != nil {
		return nil, err
	}
	if err := os.Mkdir(temp, 0o700); err != nil {
		return nil, err
	}
	env := &environment{temp: temp, port: freePort(), entries: os.Environ()}
	for _, name := range slices.Sorted(maps.Keys(options.Plan.Env)) {
		env.entries = append(env.entries, name+"="+env.expand(options.Plan.Env[name]))
	}
	env.entries = append(env.entries, options.Env...)
	env.masker = mask.New(env.entries)
	env.entries = slices.DeleteFunc(env.entries, func(entry string) bool {
		return strings.HasPrefix(strings.ToUpper(entry), judgeKeyVariable+"=")
	})
	env.entries = append(env.entries, "WT_TMP="+filepath.ToSlash(temp), "WT_PORT="+env.port,
		"PWD="+options.WorkDir, depthVariable+"="+strconv.Itoa(depth()+1))
	return env, nil
}

// freePort is empty where we may not listen at all; a scenario without a server still runs there.
// It keeps below the ports that the system hands out, since another program may be given one of those at any time.
func freePort() string {
	const lowest, count, attempts = 20000, 12000, 20
	for range attempts {
		port := lowest + rand.IntN(count)
		if listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port}); err == nil {
			_ = listener.Close()
			return strconv.Itoa(port)
		}
	}
	return ""
}

// expand fills in the two variables that only the run knows.
func (e *environment) expand(text string) string {
	if !strings.Contains(text, "WT_") {
		return text
	}
	temp := filepath.ToSlash(e.temp)
	return strings.NewReplacer("${WT_TMP}", temp, "$WT_TMP", temp, "${WT_PORT}", e.port, "$WT_PORT", e.port).Replace(text)
}

func (e *environment) get(name string) string {
	for _, entry := range slices.Backward(e.entries) {
		if key, value, _ := strings.Cut(entry, "="); key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}

// missingVariables counts an empty one as missing, since that is how CI hands over a secret that it lacks.
func (e *environment) missingVariables(p *plan.Plan) (missing []string) {
	for _, name := range p.RequiresEnv {
		if e.get(name) == "" {
			missing = append(missing, name)
		}
	}
	return missing
}

func (e *environment) missingTools(p *plan.Plan, root string) (missing []string) {
	for _, tool := range p.RequiredTools {
		if !e.hasTool(tool, root) {
			missing = append(missing, tool)
		}
	}
	return missing
}

func (e *environment) hasTool(tool, root string) bool {
	if tool == "bash" {
		_, err := proc.Bash()
		return err == nil
	}
	dirs := filepath.SplitList(e.get("PATH"))
	if strings.Contains(tool, "/") {
		dirs = []string{""}
	}
	return slices.ContainsFunc(dirs, func(dir string) bool {
		path := filepath.Join(dir, tool)
		if !filepath.IsAbs(path) {
			path = filepath.Join(root, path)
		}
		_, err := exec.LookPath(path)
		return err == nil
	})
}

// unmet says why nothing can run, if so.
func unmet(record *capture.Record) string {
	switch {
	case len(record.MissingEnv) > 0:
		return "a required variable is not set: " + strings.Join(record.MissingEnv, ", ")
	case len(record.MissingTools) > 0:
		return "a required tool is not installed: " + strings.Join(record.MissingTools, ", ")
	}
	return ""
}
