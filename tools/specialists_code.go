package tools

// The specialists that read the project's source, history and ledger.
import (
	_ "github.com/wicked-testing/wicked-testing/internal/specialist/snapshots"   // snapshot-hygiene-auditor
	_ "github.com/wicked-testing/wicked-testing/internal/specialist/testquality" // test-code-quality-auditor
)
