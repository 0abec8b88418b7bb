package gate_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/gate"
	"github.com/wicked-testing/wicked-testing/internal/journal"
	"github.com/wicked-testing/wicked-testing/internal/keys"
	"github.com/wicked-testing/wicked-testing/internal/ledger"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/testkit"
)

// tripled is a shop whose behaviour, and the scenario with it, were changed on purpose.
func tripled(t *testing.T) shop {
	s := newShop(t, nil)
	s.Write("src/cart", brokenCart)
	s.edit(cartPath, "total 4", "total 6")
	return s
}

func TestAnApprovalNeedsAPersonAndFitsOneChange(t *testing.T) {
	s := tripled(t)
	id := s.gate("scenario_changed", "--run").Goalposts[0].ID
	mustHold(t, s.exits(3, "approve", id).Stderr, "ERR_NEEDS_PERSON")
	s.exits(64, "call", "gate", `{"approve": "`+id+`"}`)
	declined := s.RunAsPerson("no\n", "approve", id[:12])
	mustHold(t, declined.Stderr, "total 4", "total 6")
	s.gate("scenario_changed")

	s.asPerson("approve", cartPath, "--note", "prices went up | <b>@all</b>")
	if report := s.gate(""); len(report.Approvals) != 1 || !report.Approvals[0].Applies {
		t.Errorf("approvals: %+v", report.Approvals)
	}
	mustHold(t, s.exits(0, "gate", "--markdown").Stdout, "## The gate is open", "| cart | A1: The total doubles | `stdout CONTAINS \"total 6\"` | held |",
		"accepted by", `prices went up \| &lt;b>@&#8203;all`)

	s.edit(cartPath, "total 6", "total")
	if report := s.gate("scenario_changed", "--run"); report.Approvals[0].Applies {
		t.Error("the approval still applies")
	}
}

func TestInCIAReviewOfThatVeryCommitApproves(t *testing.T) {
	s := tripled(t)
	s.Commit("triple")
	s.gate("scenario_changed", "--run")
	s.asPerson("approve")
	head, event := s.Git("rev-parse", "HEAD"), filepath.Join(t.TempDir(), "event.json")
	testkit.Must(t, os.WriteFile(event, fmt.Appendf(nil, `{"pull_request": {"number": 7, "user": {"login": "author"}, "head": {"sha": %q}}}`, head), 0o644))
	var reviews atomic.Value
	forge := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/repos/shop/shop/pulls/7/reviews" || r.Header.Get("Authorization") != "Bearer made-up" {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = fmt.Fprintf(w, "[%s]", reviews.Load())
	}))
	defer forge.Close()
	s.Env = append(s.Env, "GITHUB_ACTIONS=true", "GITHUB_EVENT_PATH="+event, "GITHUB_API_URL="+forge.URL, "GITHUB_REPOSITORY=shop/shop", "GITHUB_TOKEN=made-up")
	review := func(login, state, commit, association string) string {
		return fmt.Sprintf(`{"user": {"login": %q}, "state": %q, "commit_id": %q, "author_association": %q}`, login, state, commit, association)
	}
	approved := review("peer", "APPROVED", head, "MEMBER")
	for _, listed := range []string{
		"", review("Author", "APPROVED", head, "OWNER"), review("peer", "APPROVED", s.Git("rev-parse", "main"), "MEMBER"),
		review("passer-by", "APPROVED", head, "NONE"), approved + "," + review("peer", "CHANGES_REQUESTED", head, "MEMBER"),
	} {
		reviews.Store(listed)
		s.gate("scenario_changed")
	}
	s.exits(3, "approve")
	reviews.Store(approved + "," + review("peer", "COMMENTED", head, "MEMBER"))
	if report := s.gate(""); report.Goalposts[0].AcceptedBy != "peer" {
		t.Errorf("accepted by %q", report.Goalposts[0].AcceptedBy)
	}
	s.exits(0, "approve")
	s.edit(cartPath, "total 6", "total")
	s.gate("scenario_changed", "--run")
}

func TestOnlyAPersonClosesADispute(t *testing.T) {
	s := newShop(t, nil)
	s.gate("", "--run")
	s.exits(64, "dispute", cartPath)
	var filed gate.Answer
	testkit.Must(t, json.Unmarshal([]byte(s.exits(2, "call", "gate", `{"dispute": "scenarios/cart.md", "reason": "the price changed"}`).Stdout), &filed))
	mustHold(t, s.exits(0, "dispute", cartPath, "--reason", "the price changed").Stdout, filed.TaskID)
	s.gate("disputed")

	mustHold(t, s.exits(3, "tasks", "update", filed.TaskID, "--status", "done").Stderr, "ERR_NEEDS_PERSON")
	s.exits(3, "call", "ledger", fmt.Sprintf(`{"action": %q, "task_id": %q, "status": "done"}`, ledger.ActionUpdateTask, filed.TaskID))
	s.exits(3, "dispute", "close", filed.TaskID)
	task := ".wicked-testing/tasks/" + filed.TaskID + ".json"
	honest := s.Read(task)
	s.edit(task, `"open"`, `"done"`)
	s.gate("disputed")
	s.Write(task, honest)

	s.asPerson("dispute", "close", filed.TaskID[:8], "--answer", "it did not")
	s.gate("")
	mustHold(t, s.exits(0, "tasks", "show", filed.TaskID).Stdout, "done", "it did not")
}

func TestAQuarantineHoldsUntilItExpires(t *testing.T) {
	const path = "scenarios/sync.md"
	s := newShop(t, map[string]string{path: step("1", "false"), "cart_test.go": suites["cart_test.go"]})
	s.gate("failed", "--run")
	grant := []string{"quarantine", path, "--owner", "platform", "--reason", "races"}
	s.exits(3, grant...)
	s.exits(64, append(grant, "--days", "400")...)
	s.asPerson(grant...)
	q := s.gate("").Quarantines[0]

	s.edit("cart_test.go", "\tif", "\tt.Skip()\n\tif")
	s.gate("test_skipped", "--run")
	s.asPerson("quarantine", "--test", "TestTotal", "--owner", "platform", "--reason", "races")
	s.gate("")
	s.asPerson("quarantine", "--test", "TestTotal", "--lift")
	s.gate("test_skipped")
	s.Git("checkout", "cart_test.go")

	// No command grants a quarantine that is over, so another clone's journal brings one.
	q.Expires = stamp.Format(time.Now().Add(-time.Hour))
	key := keys.FromSeed([32]byte{1})
	entry := journal.Entry{Chain: "other", Seq: 1, Time: stamp.Now(), Kind: q.JournalKind(), Payload: marshal(t, q)}
	envelope, err := key.Sign("application/vnd.wicked-testing.journal+json", entry)
	testkit.Must(t, err)
	s.Write(".wicked-testing/journal/other.jsonl", string(marshal(t, envelope))+"\n")
	s.Env = append(s.Env, "WICKED_TESTING_TRUSTED_KEYS="+key.Public())
	s.gate("failed", "--run")
	mustHold(t, s.exits(0, "tasks", "--status", "open").Stdout, "Quarantine expired: "+path)
}

func marshal(t testing.TB, v any) []byte {
	text, err := json.Marshal(v)
	testkit.Must(t, err)
	return text
}

func TestTheFloorLeavesOutAQuarantinedTestAndNoOther(t *testing.T) {
	testkit.Program(t, "go")
	const tests = `package shop

import "testing"

func TestSync(t *testing.T) {
	if Synced != 1 {
		t.Fatal("lost")
	}
}

func TestTotal(t *testing.T) {
	if Total != 4 {
		t.Fatal("wrong")
	}
}
`
	const guidePath = ".wicked/build-guide.json"
	s := newShop(t, map[string]string{"go.mod": "module shop\n\ngo 1.22\n", "shop.go": "package shop\n\nvar Synced, Total = 1, 4\n", "shop_test.go": tests})
	s.exits(0, "guide", "discover", "--draft", guidePath)
	s.exits(0, "guide", "probe")
	s.Commit("guide")
	s.Git("branch", "-f", "main")
	s.edit("shop.go", "1, 4", "0, 4")
	s.gate("floor", "--run")
	s.asPerson("quarantine", "--test", "TestSync", "--owner", "platform", "--reason", "races")
	mustHold(t, fmt.Sprint(s.gate("").Floor.Notes), "in quarantine", "TestSync")
	s.edit("shop.go", "0, 4", "0, 5")
	s.gate("floor", "--run")
}
