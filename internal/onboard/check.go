package onboard

import (
	"bytes"
	"context"
	"fmt"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/wicked-testing/wicked-testing/internal/guide"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/worktree"
)

// Options say which guide to work on, and how. Paths are absolute.
type Options struct {
	// Root is the project. Check does without one.
	Root, Guide string
	// Schema is a JSON Schema that the guide must also satisfy.
	Schema string
	// Draft refuses a guide that carries verified.
	Draft bool
	// Check is the name of the one check to rehearse or probe.
	Check string
	// TimeoutS bounds each command, in seconds.
	TimeoutS int
	// Exclude and Link name what a rehearsal's copy leaves out, and the ignored folders that it has.
	Exclude, Link []string
}

// Checked is what is wrong with a guide.
type Checked struct {
	Guide    string   `json:"guide"`
	Schema   string   `json:"schema"`
	Draft    bool     `json:"draft"`
	OK       bool     `json:"ok"`
	Errors   []string `json:"errors"`
	Warnings []string `json:"warnings"`
	Next     string   `json:"next"`
}

// Check validates a guide, and runs nothing.
func Check(ctx context.Context, o Options) (*Checked, error) {
	findings, err := lint(ctx, o)
	if err != nil {
		return nil, err
	}
	checked := &Checked{
		Guide: o.Guide, Schema: "build-guide.schema.json", Draft: o.Draft, OK: len(findings.Errors) == 0,
		Errors: append([]string{}, findings.Errors...), Warnings: append([]string{}, findings.Warnings...),
		Next: "Mend the errors, and check again.",
	}
	if o.Schema != "" {
		checked.Schema = o.Schema
	}
	if checked.OK {
		checked.Next = "Only `wicked-testing guide probe` shows that the pieces work."
	}
	return checked, nil
}

func lint(ctx context.Context, o Options) (guide.Findings, error) {
	text, unreadable := guide.Read(o.Guide)
	if unreadable != nil {
		return guide.Findings{Errors: []string{unreadable.Error()}}, nil
	}
	findings := guide.Lint(text, o.Draft)
	if err := satisfies(text, o.Schema); err != nil {
		findings.Errors = append(findings.Errors, err.Error())
	}
	if o.Root == "" || findings.Guide == nil {
		return findings, nil
	}
	files, err := worktree.Files(ctx, o.Root)
	if err != nil {
		return findings, err
	}
	findings.LintAgainst(o.Root, files)
	d, err := Discover(ctx, o.Root)
	if err == nil {
		findings.Warnings = append(findings.Warnings, d.undeclaredSteps(findings.Guide)...)
	}
	return findings, err
}

// satisfies validates a guide against a schema file, if one is named. It fetches nothing.
func satisfies(text []byte, schemaFile string) error {
	if schemaFile == "" {
		return nil
	}
	var document any
	compiler := jsonschema.NewCompiler()
	err := textfile.ReadJSON(schemaFile, guide.MaxSize, &document)
	if err == nil {
		err = compiler.AddResource("schema.json", document)
	}
	if err != nil {
		return fmt.Errorf("cannot read the schema: %w", err)
	}
	schema, err := compiler.Compile("schema.json")
	if err != nil {
		return fmt.Errorf("cannot use the schema: %w", err)
	}
	instance, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err != nil {
		return err
	}
	return schema.Validate(instance)
}
