package tools

// The specialists that run scanners, planners, mutators and fuzzers.
import (
	_ "github.com/wicked-testing/wicked-testing/internal/specialist/fuzzing"  // fuzz-property-engineer
	_ "github.com/wicked-testing/wicked-testing/internal/specialist/iac"      // iac-test-engineer
	_ "github.com/wicked-testing/wicked-testing/internal/specialist/mutation" // mutation-test-engineer
	_ "github.com/wicked-testing/wicked-testing/internal/specialist/security" // security-test-engineer
)
