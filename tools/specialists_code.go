package tools

// The specialists that read the project's source, history and ledger.
import (
	_ "github.com/wicked-testing/wicked-testing/internal/specialist/archaeology" // coverage-archaeologist
	_ "github.com/wicked-testing/wicked-testing/internal/specialist/impact"      // test-impact-analyzer
	_ "github.com/wicked-testing/wicked-testing/internal/specialist/incident"    // incident-to-scenario-synthesizer
	_ "github.com/wicked-testing/wicked-testing/internal/specialist/release"     // release-readiness-engineer
	_ "github.com/wicked-testing/wicked-testing/internal/specialist/snapshots"   // snapshot-hygiene-auditor
	_ "github.com/wicked-testing/wicked-testing/internal/specialist/testquality" // test-code-quality-auditor
)
