package tools

// The specialists that work on pages, running services and content.
import (
	_ "github.com/wicked-testing/wicked-testing/internal/specialist/a11y"
	_ "github.com/wicked-testing/wicked-testing/internal/specialist/aifeature"
	_ "github.com/wicked-testing/wicked-testing/internal/specialist/chaos"
	_ "github.com/wicked-testing/wicked-testing/internal/specialist/compliance"
	_ "github.com/wicked-testing/wicked-testing/internal/specialist/dataquality"
	_ "github.com/wicked-testing/wicked-testing/internal/specialist/explore"
	_ "github.com/wicked-testing/wicked-testing/internal/specialist/fixtures"
	_ "github.com/wicked-testing/wicked-testing/internal/specialist/load"
	_ "github.com/wicked-testing/wicked-testing/internal/specialist/locale"
	_ "github.com/wicked-testing/wicked-testing/internal/specialist/suite"
	_ "github.com/wicked-testing/wicked-testing/internal/specialist/telemetry"
	_ "github.com/wicked-testing/wicked-testing/internal/specialist/visual"
)
