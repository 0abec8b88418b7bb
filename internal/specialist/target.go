package specialist

import (
	"encoding/json"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
)

const targetArgument = "target"

// placeTarget lets every specialist be pointed at a project path in the same way. Where target is no argument,
// or means a URL, the path goes to the argument that takes files, and the root stands for the defaults.
func placeTarget(project grant.ReadProject, args map[string]json.RawMessage, schema *jsonschema.Schema) error {
	has := func(name string) bool { return schema.Properties.Value(name) != nil }
	given, takesURL := args[targetArgument], has("start")
	if !isLoneText(given) || has(targetArgument) && !takesURL {
		return nil
	}
	var target string
	if err := json.Unmarshal(given, &target); err != nil {
		return err
	}
	abs, rel, err := project.Resolve(target)
	// With start, a target is a path on the server.
	if takesURL && (err != nil || !diskfile.Exists(abs) || args["start"] != nil && strings.HasPrefix(target, "/")) {
		return nil
	}
	if err != nil {
		return err
	}
	if rel == "." {
		delete(args, targetArgument)
		return nil
	}
	homes := []string{"data", "paths", "tests", "trace_file", "target_file"}
	if has("target_file") && strings.HasSuffix(strings.ToLower(rel), ".html") {
		homes = []string{"target_file"}
	}
	for _, home := range homes {
		if has(home) && args[home] == nil {
			args[home] = given
			delete(args, targetArgument)
			return nil
		}
	}
	if takesURL {
		return fault.Usage("target must be a URL here, and %.80q is a path in the project", target)
	}
	return nil
}

// isLoneText reports whether a value is a string, and not a list written inside one.
func isLoneText(value json.RawMessage) bool {
	return strings.HasPrefix(string(value), `"`) && !strings.HasPrefix(string(value), `"[`)
}
