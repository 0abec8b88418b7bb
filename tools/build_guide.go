package tools

import "github.com/wicked-testing/wicked-testing/internal/onboard"

func init() {
	declare(Tool{
		Name: "build-guide",
		Description: "How this repo runs its tests. discover reads CI and manifests, and can draft the guide; check validates it; " +
			"rehearse tries it; probe verifies it. floor runs the repo's checks, excluding only what fails on the base. " +
			"prove shows that a scenario can fail.",
	}, onboard.Serve)
}
