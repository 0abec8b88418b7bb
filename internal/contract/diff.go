package contract

import (
	"cmp"
	"context"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/oasdiff/oasdiff/checker"
	"github.com/oasdiff/oasdiff/diff"
	"github.com/oasdiff/oasdiff/load"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/git"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
)

// Diff is how two versions of a document differ.
type Diff struct {
	Base string `json:"base"`
	Head string `json:"head"`
	// Operations is how many the base has.
	Operations int `json:"operations"`
	Breaking   int `json:"breaking"`
	Risky      int `json:"risky"`
	Compatible int `json:"compatible"`
	// Changes are the breaking ones, then the risky ones. Within each, those that a known consumer uses come first.
	Changes []Change `json:"changes"`
}

// Change is one difference that can break a consumer.
type Change struct {
	Severity   string   `json:"severity"`
	Rule       string   `json:"rule"`
	Operation  string   `json:"operation,omitempty"`
	Message    string   `json:"message"`
	Mitigation string   `json:"mitigation"`
	Consumers  []string `json:"consumers,omitempty"`
}

func compare(ctx context.Context, project grant.ReadProject, in Request, interactions []*interaction) (*Diff, error) {
	base, head, err := versions(ctx, project, in)
	if err != nil {
		return nil, err
	}
	after, err := head.load(ctx)
	if err != nil {
		return nil, err
	}
	before, err := base.load(ctx)
	if err != nil {
		return nil, err
	}
	d := &Diff{Base: base.String(), Head: head.String(), Changes: []Change{}}
	for _, items := range []map[string]*openapi3.PathItem{before.Spec.Paths.Map(), before.Spec.Webhooks} {
		for _, item := range items {
			if item != nil {
				d.Operations += len(item.Operations())
			}
		}
	}
	if d.Operations == 0 {
		return nil, fault.New(codeInvalidSpec, "%s has no operation, so there is nothing to compare", base).WithFix("give another base")
	}
	return d, d.fill(before, after, interactions)
}

func versions(ctx context.Context, project grant.ReadProject, in Request) (base, head version, err error) {
	head.project = project
	if in.Spec == "" {
		head.file, err = findSpec(ctx, project)
	} else {
		_, head.file, err = project.Resolve(in.Spec)
	}
	if err == nil && in.Head != "" {
		head.commit, err = git.Resolve(ctx, project.Root(), in.Head)
	}
	if err != nil {
		return base, head, err
	}
	base = version{project: project, file: head.file}
	abs, rel, outside := project.Resolve(in.Base)
	switch {
	case in.Base == "":
		base.commit, err = git.DefaultBase(ctx, project.Root())
	case outside == nil && diskfile.Exists(abs) && !diskfile.IsDir(abs), slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(in.Base))):
		base.file, err = rel, outside
	default:
		base.commit, err = git.Resolve(ctx, project.Root(), in.Base)
	}
	if err == nil && base.file == head.file && base.commit == head.commit {
		err = fault.Usage("both versions are %s", head).WithFix("give an older one as base")
	}
	return base, head, err
}

func (d *Diff) fill(before, after *load.SpecInfo, interactions []*interaction) (err error) {
	defer recoverInto(&err)
	differences, sources, err := diff.GetWithOperationsSourcesMap(diff.NewConfig(), before, after)
	if err != nil {
		return fault.New(codeInvalidSpec, "the two versions cannot be compared: %w", err)
	}
	wording := checker.NewDefaultLocalizer()
	for _, found := range checker.CheckBackwardCompatibilityUntilLevel(checker.NewConfig(checker.GetAllChecks()), differences, sources, checker.INFO) {
		change := Change{
			Rule: found.GetId(), Operation: strings.TrimSpace(found.GetOperation() + " " + found.GetPath()),
			Message: found.GetUncolorizedText(wording), Mitigation: mitigation(found.GetId()),
		}
		switch found.GetLevel() {
		case checker.ERR:
			d.Breaking, change.Severity = d.Breaking+1, "breaking"
		case checker.WARN:
			d.Risky, change.Severity = d.Risky+1, "risky"
		default:
			d.Compatible++
			continue
		}
		change.Consumers = consumersOf(found.GetOperation(), found.GetPath(), before.Spec.Servers, interactions)
		d.Changes = append(d.Changes, change)
	}
	slices.SortStableFunc(d.Changes, func(a, b Change) int {
		return cmp.Or(strings.Compare(a.Severity, b.Severity), len(b.Consumers)-len(a.Consumers), strings.Compare(a.Operation, b.Operation))
	})
	return nil
}

func mitigation(rule string) string {
	has := func(word string) bool { return strings.Contains(rule, word) }
	switch {
	case has("request") && has("required"):
		return "Make it optional, with a default."
	case has("removed"):
		return "Keep it, marked as deprecated, until no consumer uses it."
	case has("request"):
		return "Go on accepting what was valid before."
	case has("response"):
		return "Keep the old shape, and put the new one in a new field."
	}
	return "Put the change in a new version of the operation."
}

var pathParameter = lazyre.New(`\\\{[^/]*?\\\}`)

// consumersOf names those whose pacts call an operation, with or without a server's base path.
func consumersOf(method, template string, servers openapi3.Servers, interactions []*interaction) (consumers []string) {
	if len(interactions) == 0 {
		return nil
	}
	prefixes := []string{""}
	for _, server := range servers {
		if address, err := url.Parse(server.URL); err == nil {
			prefixes = append(prefixes, regexp.QuoteMeta(strings.TrimSuffix(address.Path, "/")))
		}
	}
	pattern, err := regexp.Compile("^(" + strings.Join(prefixes, "|") + ")" + pathParameter().ReplaceAllString(regexp.QuoteMeta(template), "[^/]+") + "/?$")
	for _, i := range interactions {
		if err == nil && i.Request != nil && strings.EqualFold(i.Request.Method, method) && pattern.MatchString(i.Request.Path) {
			consumers = append(consumers, i.consumer)
		}
	}
	slices.Sort(consumers)
	return slices.Compact(consumers)
}
