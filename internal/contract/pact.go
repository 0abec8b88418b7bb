package contract

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

const (
	codeInvalidPact = "ERR_PACT_INVALID"
	usualPactFolder = "pacts"
	httpInteraction = "Synchronous/HTTP"
)

// pact is a Pact file of versions 1 to 4.
type pact struct {
	Consumer     struct{ Name string } `json:"consumer"`
	Interactions []*interaction        `json:"interactions"`
	Messages     []*interaction        `json:"messages"`
}

type interaction struct {
	// Type is only in version 4.
	Type        string          `json:"type"`
	Description string          `json:"description"`
	State       string          `json:"providerState"`
	OldState    string          `json:"provider_state"`
	States      []providerState `json:"providerStates"`
	Request     *message        `json:"request"`
	// Response is a list in a message interaction.
	Response json.RawMessage `json:"response"`
	consumer string
}

type providerState struct {
	Name   string          `json:"name"`
	Params json.RawMessage `json:"params"`
}

// message is a request or a response.
type message struct {
	Method  string                     `json:"method"`
	Path    string                     `json:"path"`
	Query   json.RawMessage            `json:"query"`
	Status  int                        `json:"status"`
	Headers map[string]values          `json:"headers"`
	Body    json.RawMessage            `json:"body"`
	Rules   map[string]json.RawMessage `json:"matchingRules"`
}

// values is one text or several.
type values []string

func (v *values) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		return json.Unmarshal(data, (*[]string)(v))
	}
	*v = values{""}
	return json.Unmarshal(data, &(*v)[0])
}

// readPacts reads a file, or each JSON file of a folder. Unless they are needed, the usual folder may be absent.
func readPacts(project grant.ReadProject, name string, needed bool) (all []*interaction, err error) {
	abs, rel, err := project.Resolve(cmp.Or(name, usualPactFolder))
	if err != nil || name == "" && !needed && !diskfile.IsDir(abs) {
		return nil, err
	}
	files := []string{rel}
	if entries, notFolder := os.ReadDir(abs); notFolder == nil {
		files = nil
		for _, entry := range entries {
			if strings.EqualFold(path.Ext(entry.Name()), ".json") {
				files = append(files, path.Join(rel, entry.Name()))
			}
		}
	}
	for _, file := range files {
		found, err := readPact(project, file)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	if len(all) == 0 && needed {
		return nil, fault.New(codeInvalidPact, "%s holds no Pact file", rel).WithFix("give a file or folder as pacts")
	}
	return all, nil
}

func readPact(project grant.ReadProject, file string) ([]*interaction, error) {
	text, err := project.ReadText(file, maxFileBytes)
	if err != nil {
		return nil, err
	}
	var p pact
	if err := textfile.ParseJSON(file, text, &p); err != nil {
		return nil, fault.New(codeInvalidPact, "%w", err)
	}
	all := slices.Concat(p.Interactions, p.Messages)
	if len(all) == 0 || slices.Contains(all, nil) {
		return nil, fault.New(codeInvalidPact, "%s has no interactions, or an empty one", file).WithFix("give a file that a Pact library wrote")
	}
	for _, i := range all {
		i.consumer = cmp.Or(p.Consumer.Name, file)
		if state := cmp.Or(i.State, i.OldState); state != "" && len(i.States) == 0 {
			i.States = []providerState{{Name: state}}
		}
	}
	return all, nil
}

func (m *message) header(name string) string {
	for key, value := range m.Headers {
		if strings.EqualFold(key, name) {
			return strings.Join(value, ", ")
		}
	}
	return ""
}

// query is a text up to version 2, and an object since.
func (m *message) query() (text string, err error) {
	if len(m.Query) == 0 || json.Unmarshal(m.Query, &text) == nil {
		return strings.ReplaceAll(text, " ", "%20"), nil
	}
	var written map[string]values
	err = json.Unmarshal(m.Query, &written)
	query := url.Values{}
	for name, value := range written {
		query[name] = value
	}
	return query.Encode(), err
}

// content is the body's bytes, which are nil if the pact says nothing about it. Version 4 wraps a body.
func (m *message) content(wrapped bool) (content []byte, isJSON bool, err error) {
	body := struct {
		Content     json.RawMessage `json:"content"`
		ContentType string          `json:"contentType"`
		Encoded     any             `json:"encoded"`
	}{Content: m.Body}
	if wrapped && bytes.HasPrefix(m.Body, []byte("{")) {
		body.Content = nil
		if err := json.Unmarshal(m.Body, &body); err != nil || body.Content == nil {
			return nil, false, errors.New("its body has no content")
		}
	}
	saysJSON := strings.Contains(strings.ToLower(cmp.Or(m.header("Content-Type"), body.ContentType)), "json")
	var text string
	switch encoding, _ := body.Encoded.(string); {
	case len(body.Content) == 0:
		return nil, false, nil
	case json.Unmarshal(body.Content, &text) != nil:
		return body.Content, true, nil
	case strings.EqualFold(encoding, "base64"), body.Encoded == true:
		content, err = base64.StdEncoding.DecodeString(text)
		return content, saysJSON, err
	case saysJSON && text != "" && !json.Valid([]byte(text)):
		return body.Content, true, nil
	}
	return []byte(text), saysJSON && text != "", nil
}
