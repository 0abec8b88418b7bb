package doctor

import (
	"context"
	"fmt"

	"github.com/wicked-testing/wicked-testing/internal/grant"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/store"
)

// LedgerCheck is the name of the check of the project's records.
const LedgerCheck = "ledger"

func checkLedger(ctx context.Context, root string) Check {
	if root == "" {
		return Check{Name: LedgerCheck, Status: Warn, Message: "not checked, because this is no project", Fix: "run doctor inside one"}
	}
	scope := grant.NewScope(ctx, root)
	defer scope.Close()
	ledger := grant.Issue[grant.ReadLedger](scope)
	stats, err := ledger.Reader().Stats()
	if err != nil {
		return failed(LedgerCheck, err, "")
	}
	history, err := ledger.Journal()
	if err != nil {
		return failed(LedgerCheck, err, "")
	}
	check := Check{Name: LedgerCheck, Status: OK, Message: fmt.Sprintf("%s, with %s", stats.Mode, textfile.Count(stats.Counts.Runs, "run"))}
	switch {
	case len(history.Problems) > 0:
		check.Status, check.Message, check.Fix = Fail, history.Problems[0].Message, "see `wicked-testing gate`"
	case stats.ProblemCount > 0:
		check.Status, check.Fix = Warn, "`wicked-testing stats` lists them; mend or remove those files"
		check.Message = fmt.Sprintf("%s, such as %s", textfile.Count(stats.ProblemCount, "problem"), stats.Problems[0])
		if stats.Problems[0].Kind == store.ProblemUnreadable {
			check.Status = Fail
		}
	case stats.Mode != store.ModeSQLite:
		check.Status, check.Fix = Warn, "make .wicked-testing/wicked-testing.db writable, or queries stay slow"
	}
	return check
}
