package guide

import "github.com/invopop/jsonschema"

// JSONSchemaExtend adds the rules of a check that struct tags cannot state.
func (Check) JSONSchemaExtend(s *jsonschema.Schema) {
	const segment = `(?:\.?[^/\\:.][^/\\:]*|\.\.[^/\\:]+)`
	s.Properties.Value("name").Not = &jsonschema.Schema{Enum: []any{".", ".."}}
	s.Properties.Value("cwd").Pattern = `^(?:\.|` + segment + `(?:/` + segment + `)*)$`
	s.Properties.Value("failedExit").Items.Not = &jsonschema.Schema{Enum: []any{0}}
	s.DependentRequired = map[string][]string{"list": {"failedExit", "results"}, "version": {"list"}}
}

// JSONSchemaExtend adds the rule for the names of variables.
func (How) JSONSchemaExtend(s *jsonschema.Schema) {
	s.Properties.Value("env").PropertyNames = &jsonschema.Schema{Pattern: envName().String(), Not: &jsonschema.Schema{Pattern: hookName().String()}}
}
