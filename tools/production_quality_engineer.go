package tools

import "github.com/wicked-testing/wicked-testing/internal/production"

func init() {
	declare(Tool{
		Name:        "production-quality-engineer",
		Tier:        1,
		Description: "Check SLOs and burn rates in Prometheus or a metrics file: healthy, degraded or unhealthy, with one next action.",
	}, production.Assess)
}
