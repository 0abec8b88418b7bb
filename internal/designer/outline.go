package designer

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/agent"
	"github.com/wicked-testing/wicked-testing/internal/automate"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/store"
)

// draft skips its one step, so that it is PARTIAL until somebody has written it.
const draft = "---\nname: %s\ndescription: %s\nversion: \"1.0\"\ntags: [draft, %s]\n%s---\n\n## Steps\n\n### Step 1: Run the program\n\n" +
	"```bash\necho \"SKIP: this is a draft; put the commands here, and Assert lines below\"\n```\n\n**Expect**: Exit code 0\n"

// outline writes a draft for each case that has no file yet.
func (a Author) outline(r *Authored, keep func(*store.Tx, *Submission) error) error {
	s := &Submission{}
	for _, pair := range r.Cases {
		cases := append([]string{pair.Positive, pair.Negative}, pair.Edge...)
		for i, description := range cases {
			kind := []string{positive, negative, edge}[min(i, 2)]
			w := &Written{Text: fmt.Sprintf(draft, draftName(description, kind), quote(description), kind, paths(pair.Place))}
			if err := w.compile(); err != nil {
				return err
			}
			file := w.plan.ScenarioPath
			if !a.exists(file) && !slices.ContainsFunc(s.Scenarios, func(other *Written) bool { return other.plan.ScenarioPath == file }) {
				s.Scenarios = append(s.Scenarios, w)
			}
		}
	}
	r.Outcome = agent.Outcome{Outcome: agent.Measured, Next: "No case is without a file. To write more, describe another feature."}
	if len(s.Scenarios) == 0 {
		return nil
	}
	r.Outcome = agent.Outcome{Outcome: agent.Recorded, Next: "These are drafts: each is PARTIAL, and holds up the gate, until its commands are written or it is removed."}
	if err := a.create(r, s); err != nil {
		return err
	}
	return a.Write.Writer().Write(func(tx *store.Tx) error { return keep(tx, s) })
}

// draftName leaves out the strategist's lead-in, as in "Show that this works: NAME".
func draftName(description, kind string) string {
	const longest = 50
	if lead, rest, found := strings.Cut(description, ": "); found && strings.HasPrefix(lead, "Show ") {
		description = rest
	}
	slug := automate.Slug(description)
	return strings.TrimRight(slug[:min(len(slug), longest)], "-") + "-" + kind
}

func paths(place string) string {
	if file, _, _ := strings.Cut(place, ":"); file != "" {
		return "paths: [" + quote(file) + "]\n"
	}
	return ""
}

func quote(text string) string {
	quoted, _ := json.Marshal(textfile.OneLine(text)) // A string always encodes.
	return string(quoted)
}
