package tools

// The specialists that work on pages, running services and content.
import (
	_ "github.com/wicked-testing/wicked-testing/internal/specialist/a11y"
	_ "github.com/wicked-testing/wicked-testing/internal/specialist/chaos"
	_ "github.com/wicked-testing/wicked-testing/internal/specialist/load"
	_ "github.com/wicked-testing/wicked-testing/internal/specialist/suite"
	_ "github.com/wicked-testing/wicked-testing/internal/specialist/visual"
)
