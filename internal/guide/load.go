package guide

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/wicked-testing/wicked-testing/internal/fault"
	"github.com/wicked-testing/wicked-testing/internal/lazyre"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
)

// CodeInvalid is the code of the error for a guide that cannot be used.
const CodeInvalid = "ERR_GUIDE_INVALID"

// MaxSize is the largest guide that is read.
const MaxSize = 1 << 20

// Read returns the text of a guide file.
func Read(file string) ([]byte, error) {
	text, err := textfile.Read(file, MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.New("ERR_GUIDE_NOT_FOUND", "there is no build guide at %s", file).
			WithFix("draft one with `wicked-testing guide discover --draft %s`", Path)
	}
	return text, err
}

// Load reads a guide from its text, or refuses the whole of it.
func Load(text []byte) (*Guide, error) {
	g, refusals := decode(text)
	if len(refusals) > 0 {
		return nil, fault.New(CodeInvalid, "the build guide is refused: %s", strings.Join(refusals, "; ")).
			WithFix("mend it until `wicked-testing guide check` passes")
	}
	return g, nil
}

// decode gives every reason to refuse a guide, and the guide too if it has the right shape.
func decode(text []byte) (*Guide, []string) {
	var g Guide
	if problems := DecodeStrict(text, &g); len(problems) > 0 {
		return nil, problems
	}
	var refusals notes
	refusals.addIf(g.Version != 1, "version is %d, and must be 1", g.Version)
	for _, c := range g.Checks {
		refusals.addUnder(c, c.refusals())
	}
	return &g, refusals
}

// notes collects messages.
type notes []string

func (n *notes) addIf(condition bool, format string, args ...any) {
	if condition {
		*n = append(*n, fmt.Sprintf(format, args...))
	}
}

func (n *notes) addUnder(c *Check, messages notes) {
	for _, message := range messages {
		*n = append(*n, fmt.Sprintf("check %q: %s", c.Name, message))
	}
}

var (
	checkName = lazyre.New(`^[A-Za-z0-9._-]{1,64}$`)
	envName   = lazyre.New(`^[A-Z_][A-Z0-9_]*$`)
	hookName  = lazyre.New(`^(?:LD_.*|DYLD_.*|BASH_ENV|ENV|SHELLOPTS|BASHOPTS|IFS|GCONV_PATH|LOCPATH)$`)
)

func (c *Check) refusals() (n notes) {
	n.addIf(!checkName().MatchString(c.Name) || c.Name == "." || c.Name == "..", "name must be 1 to 64 of A-Z a-z 0-9 . _ - and not . or ..")
	n.addIf(c.Dir() != "." && !isPlainPath(c.Dir()), "cwd %q must be . or plain relative segments joined by /", c.Dir())
	for _, stage := range c.Stage {
		n.addIf(stage != StageCreator && stage != StageVerify, "stage %q must be creator or verify", stage)
	}
	for _, piece := range c.commands() {
		n.addIf(len(piece.argv) == 0 || piece.argv[0] == "", "%s is empty", piece.name)
	}
	n.addIf(c.IsTest() && len(c.FailedExit) == 0, "list needs a failedExit")
	n.addIf(c.MeansFailure(0), "failedExit may not hold 0")
	if c.Results != nil {
		n = append(n, c.Results.refusals()...)
	}
	if c.Deselect != nil {
		n = append(n, c.Deselect.refusals()...)
	}
	if c.Parser != nil {
		for _, block := range c.Parser.Blocks {
			n.addIf(!slices.Contains([]string{"", useLast, useAll}, block.Use), "a block's use %q must be %s or %s", block.Use, useLast, useAll)
		}
	}
	return n
}

func (r *Results) refusals() (n notes) {
	n.addIf(!slices.Contains([]string{KindText, KindJUnit, "json-lines", "tap"}, r.Kind), "results.kind %q must be text or junit", r.Kind)
	for _, name := range slices.Sorted(maps.Keys(r.How.Env)) {
		n.addIf(!envName().MatchString(name), "results.how.env name %q must match [A-Z_][A-Z0-9_]*", name)
		n.addIf(hookName().MatchString(name), "results.how.env may not set %s, a loader or shell hook", name)
	}
	return n
}

func (d *Deselect) refusals() (n notes) {
	_, perID, _ := splitPerID(d.Append)
	n.addIf(len(d.Append) == 0, "deselect.append is empty")
	n.addIf(mentions(perID, allIDs), "deselect has {ids:re|} among the tokens that repeat for each id")
	n.addIf(mentions(d.Append, allIDs) && mentions(d.Append, qualifier), "deselect has both {ids:re|} and {q}")
	return n
}

type namedArgv struct {
	name string
	argv []string
}

// commands lists each argv that the check declares.
func (c *Check) commands() []namedArgv {
	found := []namedArgv{{"run", c.Run}}
	if c.List != nil {
		found = append(found, namedArgv{"list.run", c.List.Run})
	}
	for i, piece := range []*Command{c.Alone, c.Affected, c.Version} {
		if piece != nil {
			found = append(found, namedArgv{[]string{"alone.run", "affected.run", "version.run"}[i], piece.Run})
		}
	}
	return found
}

// isPlainPath reports whether name is relative, has forward slashes, and cannot climb on any system.
func isPlainPath(name string) bool {
	return name != "." && fs.ValidPath(name) && !strings.ContainsAny(name, "\\:\x00")
}
