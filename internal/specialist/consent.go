package specialist

import (
	"errors"
	"net/http"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/grant"
)

// GuardedClient is [Run.HTTPClient] for an agent that is no specialist. scenarioPath names the file that gives
// consent, and may be empty. A target without consent is an error, before anything is sent.
func GuardedClient(project grant.ReadProject, scenarioPath string, targets ...string) (client *http.Client, err error) {
	run := &Run{}
	if scenarioPath != "" {
		if run.Scenario, err = readScenario(project, scenarioPath); err != nil {
			return nil, err
		}
	}
	for _, target := range targets {
		err := run.CheckTarget(target)
		if refusal, ok := errors.AsType[*skip](err); ok {
			return nil, fault.New("ERR_"+refusal.Code, "%s", refusal.Reason).WithFix("%s", refusal.Fix)
		}
		if err != nil {
			return nil, err
		}
	}
	return run.HTTPClient(), nil
}
