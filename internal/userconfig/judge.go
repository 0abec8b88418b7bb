package userconfig

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
)

// The judges.
const (
	None     = "none"
	Claude   = "claude"
	Codex    = "codex"
	Gemini   = "gemini"
	Copilot  = "copilot"
	Opencode = "opencode"
	API      = "api"
)

// The variables that override the config file.
const (
	EnvJudge = "WICKED_TESTING_JUDGE"
	EnvURL   = "WICKED_TESTING_JUDGE_URL"
	EnvModel = "WICKED_TESTING_JUDGE_MODEL"
	EnvKey   = "WICKED_TESTING_JUDGE_KEY"
)

// CLIs are the judges that are programs, each named as its program is, in order of preference.
func CLIs() []string { return []string{Claude, Codex, Gemini, Copilot, Opencode} }

// Choice is the judge to use, with its settings.
type Choice struct {
	Config
	// Source says who chose: the variable, the config file's path, or the calling client. It is empty if nobody did.
	Source string
}

type callerKey struct{}

// WithCaller records the name that the calling MCP client gave for itself.
func WithCaller(ctx context.Context, clientName string) context.Context {
	return context.WithValue(ctx, callerKey{}, clientName)
}

// Choose picks the judge for the project at root: the variable's, else the config file's, else the caller's, else None.
// root is empty outside a project.
func Choose(ctx context.Context, root string) (Choice, error) {
	named, err := judgeName(os.Getenv(EnvJudge), EnvJudge)
	if err != nil || named == None {
		return Choice{Config: Config{Judge: None}, Source: EnvJudge}, err
	}
	choice, err := fromFile(root)
	if err != nil {
		return Choice{}, err
	}
	if named != "" {
		if choice.Judge != "" && choice.Judge != named {
			choice.Model, choice.URL = "", ""
		}
		choice.Judge, choice.Source = named, EnvJudge
	}
	if choice.Judge == "" {
		caller, _ := ctx.Value(callerKey{}).(string)
		choice.Judge, choice.Source = forCaller(caller, root, choice.URL)
	}
	choice.URL = cmp.Or(strings.TrimSpace(os.Getenv(EnvURL)), choice.URL)
	// A model's name means something to one judge only.
	if named != "" || choice.Judge == API {
		choice.Model = cmp.Or(strings.TrimSpace(os.Getenv(EnvModel)), choice.Model)
	}
	return choice, nil
}

func fromFile(root string) (Choice, error) {
	path, err := Path()
	if err != nil {
		return Choice{}, nil // No home folder, so no file.
	}
	if diskfile.Exists(path) && InProject(root, path) {
		return Choice{}, fault.New(codeConfig, "the user's config %s lies inside the project, so it cannot choose a judge", path).
			WithFix("point XDG_CONFIG_HOME outside the project")
	}
	config, err := Load()
	return Choice{Config: config, Source: path}, err
}

func judgeName(text, source string) (string, error) {
	name, known := strings.ToLower(strings.TrimSpace(text)), append(CLIs(), API, None)
	if name != "" && !slices.Contains(known, name) {
		return "", fault.New(codeConfig, "%s names the unknown judge %.40q", source, text).WithFix("use one of %s", strings.Join(known, ", "))
	}
	return name, nil
}

func forCaller(caller, root, url string) (judge, source string) {
	client, source := strings.ToLower(caller), "the calling client"
	for _, name := range CLIs() {
		// Claude's desktop app calls itself claude-ai, and is no CLI.
		if strings.Contains(client, name) && client != "claude-ai" {
			return name, source
		}
	}
	if !strings.Contains(client, "cursor") && !strings.Contains(client, "kiro") {
		return None, ""
	}
	if url != "" || os.Getenv(EnvURL) != "" {
		return API, source
	}
	if installed := Installed(root); len(installed) > 0 {
		return installed[0], source
	}
	return None, ""
}
