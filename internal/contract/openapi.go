package contract

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi2"
	"github.com/getkin/kin-openapi/openapi2conv"
	"github.com/getkin/kin-openapi/openapi3"
	"github.com/oasdiff/oasdiff/flatten/allof"
	"github.com/oasdiff/oasdiff/flatten/commonparams"
	"github.com/oasdiff/oasdiff/flatten/headers"
	"github.com/oasdiff/oasdiff/load"
	"go.yaml.in/yaml/v3"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/git"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

const codeInvalidSpec = "ERR_SPEC_INVALID"

var specName = lazyre.New(`(?i)^(.+[._-])?(openapi|swagger)\.(ya?ml|json)$`)

// version is an OpenAPI document in the work tree, or in a commit.
type version struct {
	project      grant.ReadProject
	file, commit string
}

func (v version) String() string {
	if v.commit == "" {
		return v.file
	}
	return fmt.Sprintf("%s at %.12s", v.file, v.commit)
}

func findSpec(ctx context.Context, project grant.ReadProject) (string, error) {
	files, err := worktree.Files(ctx, project.Root())
	files = slices.DeleteFunc(files, func(file string) bool { return !specName().MatchString(path.Base(file)) })
	if err == nil && len(files) != 1 {
		err = fault.Usage("the project has %s named openapi or swagger", textfile.Count(len(files), "file")).
			WithFix("name one as spec, or give pacts and a provider")
	}
	if err != nil {
		return "", err
	}
	return files[0], nil
}

// read gives the document, or a file that it refers to.
func (v version) read(ctx context.Context, name string) ([]byte, error) {
	_, rel, err := v.project.Resolve(name)
	if err != nil {
		return nil, err
	}
	if v.commit == "" {
		return v.project.ReadText(rel, maxFileBytes)
	}
	text, err := git.ReadFile(ctx, v.project.Root(), v.commit, rel)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.New("ERR_FILE_NOT_FOUND", "the commit %.12s has no %s", v.commit, rel).WithFix("give as base a ref that has it, or the older file")
	}
	return textfile.Decode(text), err
}

func (v version) load(ctx context.Context) (*load.SpecInfo, error) {
	text, err := v.read(ctx, v.file)
	if err != nil {
		return nil, err
	}
	spec, err := v.parse(ctx, text)
	if err != nil {
		return nil, fault.New(codeInvalidSpec, "%s is not a usable OpenAPI document: %s", v, textfile.Clip(err.Error(), 500))
	}
	return &load.SpecInfo{Source: load.NewSource(v.file), Spec: spec}, nil
}

func (v version) parse(ctx context.Context, text []byte) (spec *openapi3.T, err error) {
	defer recoverInto(&err)
	var kind struct{ OpenAPI, Swagger string }
	if json.Unmarshal(text, &kind) != nil {
		if err := yaml.Unmarshal(text, &kind); err != nil {
			return nil, err
		}
	}
	loader := openapi3.NewLoader()
	loader.ReadFromURIFunc = func(_ *openapi3.Loader, ref *url.URL) ([]byte, error) {
		if ref.Host != "" || ref.Scheme != "" && ref.Scheme != "file" {
			return nil, fmt.Errorf("it refers to %s, and only the project's files are read", ref.Redacted())
		}
		return v.read(ctx, ref.Path)
	}
	switch location := (&url.URL{Path: v.file}); {
	case strings.HasPrefix(kind.OpenAPI, "3"):
		spec, err = loader.LoadFromDataWithPath(text, location)
	case strings.HasPrefix(kind.Swagger, "2"):
		spec, err = fromSwagger(text, loader, location)
	default:
		err = errors.New("it has neither `openapi: 3.x` nor `swagger: \"2.0\"`")
	}
	if err != nil {
		return nil, err
	}
	spec.Paths = cmp.Or(spec.Paths, openapi3.NewPaths())
	commonparams.Move(spec)
	headers.Lowercase(spec)
	return allof.MergeSpec(spec)
}

func fromSwagger(text []byte, loader *openapi3.Loader, location *url.URL) (*openapi3.T, error) {
	if !json.Valid(text) {
		var tree any
		err := yaml.Unmarshal(text, &tree)
		if err == nil {
			text, err = json.Marshal(withTextKeys(tree))
		}
		if err != nil {
			return nil, err
		}
	}
	var old openapi2.T
	if err := json.Unmarshal(text, &old); err != nil {
		return nil, err
	}
	return openapi2conv.ToV3WithLoader(&old, loader, location)
}

// withTextKeys lets JSON hold YAML's unquoted status codes, and its `swagger: 2.0`.
func withTextKeys(node any) any {
	switch node := node.(type) {
	case map[any]any:
		object := map[string]any{}
		for key, value := range node {
			object[fmt.Sprint(key)] = value
		}
		return withTextKeys(object)
	case map[string]any:
		for key, value := range node {
			if _, isNumber := value.(float64); isNumber && (key == "swagger" || key == "version") {
				value = fmt.Sprint(value)
			}
			node[key] = withTextKeys(value)
		}
	case []any:
		for i, value := range node {
			node[i] = withTextKeys(value)
		}
	}
	return node
}

// recoverInto is for the libraries, which trust a document to have no null where an object belongs.
func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = fault.New(codeInvalidSpec, "a part of the document is empty or malformed (%v)", cause).WithFix("check it with an OpenAPI linter")
	}
}
