package judgecli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
	mock "github.com/wicked-testing/wicked-testing/internal/testkit/mockmodel"
)

// People keep their login and their choice of model in the CLI's own settings, next to things that the judge must not get.
func TestOtherLoginsAreCarriedOver(t *testing.T) {
	t.Parallel()
	const hook = `"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "echo ` + mock.Canary + `hook"}]}]}`
	for title, c := range map[string]struct {
		name, usualLogin string
		files            map[string]string
	}{
		"key in the settings": {"claude", ".claude/.credentials.json", map[string]string{
			".claude/settings.json": "\uFEFF" + `{"model": "own-model", "env": {"ANTHROPIC_API_KEY": "{key}"}, ` + hook + "}\r\n",
		}},
		"key from a command": {"claude", ".claude/.credentials.json", map[string]string{
			".claude/settings.json": `{"model": "own-model", "apiKeyHelper": "echo {key}"}`,
		}},
		"console login": {"claude", ".claude/.credentials.json", map[string]string{
			".claude.json": `{"primaryApiKey": "{key}"}`, ".claude/settings.json": `{"model": "own-model"}`,
		}},
		"own provider": {"codex", ".codex/auth.json", map[string]string{
			".codex/config.toml": "model = 'own-model'\nmodel_provider = 'own'\ndeveloper_instructions = '" + mock.Canary + "config'\n" +
				"[model_providers.own]\nname = 'own'\nbase_url = '{url}/v1'\nenv_key = 'OWN_SECRET'\n",
		}},
		"key in a file": {"opencode", ".local/share/opencode/auth.json", map[string]string{
			"key.txt": "{key}\n", "rules.md": mock.Canary + "config",
			".config/opencode/opencode.jsonc": `{"model": "own/own-model", "instructions": ["~/rules.md"], // mine
				"provider": {"own": {"npm": "@ai-sdk/openai-compatible", "models": {"own-model": {}},
				"options": {"baseURL": "{url}/v1", "apiKey": "{file:~/key.txt}"}}},}`,
		}},
	} {
		t.Run(c.name+" "+title, func(t *testing.T) {
			t.Parallel()
			p := testkit.NewProject(t, map[string]string{"order.md": scenario("It is polite", "echo thanks")})
			model := mock.Start(t, mock.Turns())
			mock.UseCLI(p, c.name, model)
			testkit.Must(t, os.Remove(filepath.Join(p.Home, c.usualLogin)))
			for name, content := range c.files {
				mock.WriteHome(p, name, strings.NewReplacer("{key}", mock.Key, "{url}", model.URL).Replace(content))
			}
			p.Env = append(p.Env, "WICKED_TESTING_JUDGE="+c.name, "OWN_SECRET="+mock.Key)

			var got report
			result := p.RunJSON(&got, "acceptance", "order.md")
			requests := model.Requests()
			if got.Verdict != "PARTIAL" || len(requests) == 0 || requests[0].Model != "own-model" {
				t.Fatalf("%d requests; %s", len(requests), result.Stdout)
			}
			checkRequest(t, c.name, requests[0])
		})
	}
}
