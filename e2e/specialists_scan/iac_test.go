package specialistsscan

import (
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/testkit/specialisttest"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

const (
	iac    = "iac-test-engineer"
	policy = `package main

deny contains msg if {
	some change in input.resource_changes
	change.change.after.input.acl == "public"
	msg := sprintf("NO_PUBLIC: %s is public", [change.address])
}

deny contains "the pod is privileged" if input.spec.containers[_].securityContext.privileged
`
)

// bucket uses the built-in provider, so nothing is fetched.
func bucket(acl string) string {
	return "resource \"terraform_data\" \"bucket\" {\n  input = { acl = \"" + acl + "\", password = \"plan-only-value\" }\n}\n"
}

func TestInfrastructure(t *testing.T) {
	t.Parallel()
	tofu := testkit.Program(t, "tofu")
	testkit.Program(t, "conftest")
	p := testkit.NewProject(t, map[string]string{"infra/main.tf": bucket("public"), "policy/main.rego": policy, ".gitignore": "*.tfstate\n"})
	p.Commit("Add a bucket")
	planted := specialisttest.Want(p, verdict.Fail, iac, `{}`).Says("terraform_data.bucket is public")
	contains(t, planted.Evidence("policy-matrix.csv"), "infra,main,1,1,0")
	specialisttest.Want(p, verdict.Pass, iac, `{"ignore_rules": ["NO_PUBLIC"]}`).Says("1 ignored")
	untouched(p)

	p.Write("infra/main.tf", bucket("private"))
	specialisttest.Want(p, verdict.Pass, iac, `{}`).Says("1 change planned")
	specialisttest.Want(p, verdict.Fail, iac, `{"expect_plan_clean": true}`).Finding("plan-diff")

	if out, err := p.Command(tofu, "-chdir=infra", "apply", "-auto-approve").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	specialisttest.Want(p, verdict.Pass, iac, `{}`).Says("0 changes planned")
	p.Write("infra/main.tf", bucket("team"))
	specialisttest.Want(p, verdict.Fail, iac, `{}`).Says("would update terraform_data.bucket")
	neverStored(p, "plan-only-value")

	p.Write("infra/main.tf", "output \"a\" {\n  value = var.missing\n}\n")
	if f := specialisttest.Want(p, verdict.Fail, iac, `{}`).Finding("invalid"); f.Place() != "infra/main.tf:2" {
		t.Errorf("%+v", f)
	}
	// The backend has no address, so even a broken guard could reach nothing.
	p.Write("infra/main.tf", "terraform {\n  backend \"http\" {}\n}\n")
	contains(t, specialisttest.Want(p, verdict.Conditional, iac, `{}`).Finding("not-planned").Fix, "allow_remote_plan")
}

func TestKubernetesManifests(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "conftest")
	const pod = "apiVersion: v1\nkind: Pod\nspec:\n  containers:\n    - securityContext:\n        privileged: "
	p := testkit.NewProject(t, map[string]string{"k8s/pod.yaml": pod + "true\n", "policy/main.rego": policy})
	specialisttest.Want(p, verdict.Fail, iac, `{}`).Says("the pod is privileged", "k8s/pod.yaml")
	p.Write("k8s/pod.yaml", pod+"false\n")
	specialisttest.Want(p, verdict.Pass, iac, `{}`)
	p.Write("policy/main.rego", "package main\n\nallow := true\n")
	specialisttest.Want(p, verdict.Inconclusive, iac, `{}`).Says("no deny")
}
