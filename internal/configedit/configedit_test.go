package configedit

import (
	"bytes"
	"strings"
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

type server struct {
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

var (
	member  = JSON{Path: []string{"mcpServers"}, Key: "ours", Value: server{"/bin/ours", []string{"serve"}}, Owned: []string{"command", "args"}}
	element = JSON{Path: []string{"hooks", "Stop"}, Marker: "ours hook", Value: server{Command: "ours hook"}}
	table   = TOML{Table: []string{"mcp_servers", "ours"}, Pairs: [][2]string{{"command", `"/bin/ours"`}, {"args", `["serve"]`}}}
)

var jsonFiles = []string{
	"", " \n", "{}", "{}\n", "{ }", "{\n}\n", `{"a":1}`, "\uFEFF{\r\n\t\"a\": 1\r\n}\r\n",
	"// top\n{ // open\n  \"a\": [1, 2,], /* mid */\n}\n// end",
	"// only a comment", "/* {} */\r\n// {\r\n", `{"mcpServers": null, "hooks": null}`, "{\n  \"hooks\": {\"Stop\": null},\n  \"mcpServers\": null // none\n}",
	`{"mcpServers":{},"hooks":{}}`, `{"hooks":{"Stop":[]}}`, "{\n  \"mcpServers\": {\n    // none yet\n  }\n}",
	`{"mcpServers": {"other": {"command": "x"}}, "hooks": {"Stop": [{"command": "theirs"}]}}`,
	`{"mcpServers": {"ours": {"command": "old", /* mine */ "env": {"A": "1"}}}}`,
}

var tomlFiles = []string{
	"", "model = \"m\"", "model = \"m\"\n", "\uFEFF# c\r\nmodel = \"m\"\r\n\r\n",
	"[mcp_servers.other]\ncommand = \"x\" # why\n",
	"text = '''\n[mcp_servers.ours]\n'''\n",
	"[mcp_servers.\"ours\"]\ncommand = \"old\"\n# mine\nargs = [\n  \"a\",\n]\n\n[mcp_servers.ours.env]\nA = \"1\"\n\n[z]\n",
	"[mcp_servers.ours]",
}

// roundTrip reports false if the file was refused.
func roundTrip(t *testing.T, edit Edit, original []byte) bool {
	t.Helper()
	var undo Undo
	applied, err := edit.Apply(original, &undo)
	if err != nil {
		return false
	}
	if entry, err := edit.Read(applied); entry == nil || err != nil {
		t.Fatalf("no entry (%v) in %q", err, applied)
	}
	if again, err := edit.Apply(applied, &undo); err != nil || !bytes.Equal(again, applied) {
		t.Fatalf("a second Apply changed %q to %q (%v)", applied, again, err)
	}
	if reverted, err := edit.Revert(applied, undo); err != nil || !bytes.Equal(reverted, original) {
		t.Fatalf("%q came back as %q by way of %q (%v)", original, reverted, applied, err)
	}
	return true
}

func TestApplyThenRevertGivesTheSameBytes(t *testing.T) {
	for _, file := range jsonFiles {
		if !roundTrip(t, member, []byte(file)) || !roundTrip(t, element, []byte(file)) {
			t.Errorf("refused %q", file)
		}
	}
	for _, file := range tomlFiles {
		if !roundTrip(t, table, []byte(file)) {
			t.Errorf("refused %q", file)
		}
	}
}

func TestApplyKeepsWhatTheUserAddedToOurEntry(t *testing.T) {
	for kept, c := range map[string]struct {
		edit Edit
		file string
	}{`/* mine */ "env": {"A": "1"}`: {member, jsonFiles[len(jsonFiles)-1]}, `A = "1"`: {table, tomlFiles[6]}} {
		applied, err := c.edit.Apply([]byte(c.file), &Undo{})
		if text := string(applied); err != nil || !strings.Contains(text, kept) || strings.Contains(text, "old") {
			t.Errorf("got %q, %v", applied, err)
		}
	}
}

func TestRevertKeepsWhatCameLater(t *testing.T) {
	for _, c := range []struct {
		edit       Edit
		undo       Undo
		file, want string
	}{
		{member, Undo{Created: 2}, `{"mcpServers": {"new": 1, "ours": {}}}`, `{"mcpServers": {"new": 1}}`},
		{member, Undo{Created: 2}, `{"a": 1, "mcpServers": {"ours": {}}, "b": 2}`, `{"a": 1, "b": 2}`},
		{member, Undo{}, "{\"mcpServers\": {\"new\": 1, // why\n\"ours\": {}}}", "{\"mcpServers\": {\"new\": 1 // why\n}}"},
		{table, Undo{Padding: "\n\n"}, "a = 1\n\n[mcp_servers.ours]\nb = 2\n[z]\n[mcp_servers.ours.env]\nC = 1\n", "a = 1\n\n[z]\n"},
	} {
		got, err := c.edit.Revert([]byte(c.file), c.undo)
		testkit.Must(t, err)
		if string(got) != c.want {
			t.Errorf("%q gave %q, want %q", c.file, got, c.want)
		}
	}
}

func TestFilesThatCannotBeEditedAreRefused(t *testing.T) {
	for file, edit := range map[string]Edit{
		`{"a": `: member, `[]`: member, `{"mcpServers": []}`: member, `{"hooks": {"Stop": {}}}`: element, "\xff\xfe{\x00": member,
		"a = ": table, "mcp_servers = { other = { command = \"x\" } }": table, "mcp_servers.ours.command = \"x\"": table,
	} {
		if got, err := edit.Apply([]byte(file), &Undo{}); err == nil {
			t.Errorf("%q was edited to %q", file, got)
		}
	}
}

func FuzzRoundTrip(f *testing.F) {
	for _, file := range append(jsonFiles, tomlFiles...) {
		f.Add([]byte(file))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		for _, edit := range []Edit{member, element, table} {
			roundTrip(t, edit, file)
		}
	})
}
