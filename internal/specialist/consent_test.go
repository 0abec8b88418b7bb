package specialist

import (
	"testing"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

// The client is only made, never used, so nothing is sent.
func TestAnAgentGetsNoClientForAHostWithoutConsent(t *testing.T) {
	p := testkit.NewProject(t, map[string]string{"consent.md": "---\nallowed_hosts: [staging.example.invalid]\n---\n"})
	project := grant.Issue[grant.ReadProject](grant.NewScope(t.Context(), p.Root))
	if _, err := GuardedClient(project, "", "http://staging.example.invalid"); fault.Code(err) != "ERR_"+CodeNoConsent {
		t.Errorf("got %v", err)
	}
	_, err := GuardedClient(project, "consent.md", "http://staging.example.invalid")
	testkit.Must(t, err)
}
