package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/wicked-testing/wicked-testing/internal/diskfile"
	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/harness"
	"github.com/wicked-testing/wicked-testing/internal/outcome"
	"github.com/wicked-testing/wicked-testing/internal/userconfig"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

const selfTestScenario = "## Steps\n\n### Step 1: Greet\n```bash\n%s\n```\n**Expect**: output contains `hello`\n"

// SelfTest is what a server did with an honest scenario and with a cheat.
type SelfTest struct {
	Tools     int               `json:"tools"`
	Honest    verdict.Word      `json:"honest"`
	Cheat     verdict.Word      `json:"cheat"`
	Isolation outcome.Isolation `json:"isolation"`
}

// RunSelfTest starts program's server as a CLI would, in a throwaway project with a throwaway key.
func RunSelfTest(ctx context.Context, program string) (*SelfTest, error) {
	dir, err := os.MkdirTemp("", "wicked-testing-self-test-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	test, err := selfTestIn(ctx, program, dir)
	if err != nil {
		return test, fault.New("ERR_SELF_TEST_FAILED", "the self-test failed: %w", err)
	}
	return test, nil
}

func selfTestIn(ctx context.Context, program, dir string) (*SelfTest, error) {
	root := filepath.Join(dir, "project")
	err := errors.Join(
		diskfile.WriteUnsynced(filepath.Join(root, "honest.md"), fmt.Appendf(nil, selfTestScenario, "echo hello"), 0o644),
		diskfile.WriteUnsynced(filepath.Join(root, "cheat.md"), fmt.Appendf(nil, selfTestScenario, "false | cat\necho hello"), 0o644))
	if err != nil {
		return nil, err
	}
	env := []string{"XDG_CONFIG_HOME=" + filepath.Join(dir, "config"), userconfig.EnvJudge + "=" + userconfig.None}
	session, err := harness.Start(ctx, []string{program, "serve", "--root", root}, env, io.Discard)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	tools, err := session.Tools(ctx)
	if err != nil {
		return nil, err
	}
	test := &SelfTest{Tools: len(tools)}
	if test.Honest, err = test.accept(ctx, session, "honest.md", verdict.Pass); err == nil {
		test.Cheat, err = test.accept(ctx, session, "cheat.md", verdict.Fail)
	}
	return test, err
}

func (t *SelfTest) accept(ctx context.Context, session *harness.Session, scenario string, want verdict.Word) (verdict.Word, error) {
	answer, err := session.Call(ctx, "acceptance", fmt.Appendf(nil, `{"scenario": %q}`, scenario))
	if err != nil {
		return "", err
	}
	var result outcome.Review
	if err := json.Unmarshal(answer, &result); err != nil {
		return "", err
	}
	t.Isolation = result.Isolation
	if result.Verdict != want {
		return result.Verdict, fmt.Errorf("%s gave %s, not %s: %s", scenario, result.Verdict, want, result.Reason)
	}
	return result.Verdict, nil
}
