package store

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/wicked-testing/wicked-testing/internal/testkit"
	"github.com/wicked-testing/wicked-testing/internal/verdict"
)

const writerArg = "ledger-writer"

func TestMain(m *testing.M) {
	if len(os.Args) == 4 && os.Args[1] == writerArg {
		rounds, _ := strconv.Atoi(os.Args[3])
		if err := writeRounds(os.Args[2], rounds); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	os.Exit(m.Run())
}

// writeRounds records runs and counts them in one task that all writers share. It prints each acknowledged verdict, and any notice.
func writeRounds(root string, rounds int) error {
	l := Open(root, Options{OnNotice: func(message string) { fmt.Println(message) }})
	for range rounds {
		_, v, err := recordRun(l, "checkout", verdict.Fail)
		if err != nil {
			return err
		}
		err = l.Writer().Write(func(tx *Tx) error {
			if _, err := tx.Reader().Task("tally"); err != nil {
				return tx.AddTask(&Task{Meta: Meta{ID: "tally"}, Title: "tally", Body: "x"})
			}
			_, err := tx.UpdateTask("tally", func(t *Task) { t.Body += "x" })
			return err
		})
		if err != nil {
			return err
		}
		fmt.Println(v.ID)
	}
	return l.Close()
}

func (f *fixture) writerProcess(rounds int) *exec.Cmd {
	self, err := os.Executable()
	testkit.Must(f.t, err)
	cmd := exec.Command(self, writerArg, f.root, strconv.Itoa(rounds))
	cmd.Stderr = os.Stderr
	return cmd
}

// wantAgreement checks the acknowledged verdicts, and that the index holds what a rebuild from the JSON gives.
func (f *fixture) wantAgreement(acknowledged []string) {
	dump := func() (rows [][]string) {
		f.stats()
		for _, query := range []string{
			"SELECT id || status || updated_at FROM runs", "SELECT id || verdict FROM verdicts", "SELECT body FROM tasks",
			"SELECT name || live FROM wt_counts", "SELECT verdict_id FROM wt_scenario_verdicts", "SELECT day || live FROM wt_runs_by_day",
		} {
			texts, err := f.index.texts(query + " ORDER BY 1")
			testkit.Must(f.t, err)
			rows = append(rows, texts)
		}
		return rows
	}
	before, stats := dump(), f.stats()
	if len(f.notices) > 0 || stats.ProblemCount > 0 || stats.Counts.Projects != 1 || stats.Counts.Scenarios != 1 {
		f.t.Errorf("notices %q, stats %+v", f.notices, stats)
	}
	indexed := strings.Join(before[1], " ")
	for _, id := range acknowledged {
		if !strings.Contains(indexed, id) {
			f.t.Errorf("not in the ledger: %s", id)
		}
	}
	if tally := len(before[2][0]); tally < len(acknowledged) {
		f.t.Errorf("%d of %d updates survived", tally, len(acknowledged))
	}
	if leftovers, _ := filepath.Glob(f.path("*", "*"+pendingSuffix)); len(leftovers) > 0 {
		f.t.Errorf("leftovers: %v", leftovers)
	}
	if testkit.Must(f.t, f.Writer().Rebuild()); !reflect.DeepEqual(before, dump()) {
		f.t.Error("the index and the JSON disagree")
	}
}

func TestEightProcessesWriteAtOnce(t *testing.T) {
	t.Parallel()
	const writers, rounds = 8, 10
	f, outputs := newFixture(t), make([]string, writers)
	var group sync.WaitGroup
	for i := range writers {
		cmd := f.writerProcess(rounds)
		group.Go(func() {
			output, err := cmd.Output()
			if outputs[i] = string(output); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	acknowledged := strings.Split(strings.TrimSpace(strings.Join(outputs, "")), "\n")
	if len(acknowledged) != writers*rounds {
		t.Fatalf("the writers said: %q", acknowledged)
	}
	f.wantAgreement(acknowledged)
}

func TestAHundredKillsLoseNothing(t *testing.T) {
	t.Parallel()
	f, random := newFixture(t), rand.New(rand.NewPCG(1, 2))
	var acknowledged []string
	for range 100 {
		cmd := f.writerProcess(1000)
		pipe, err := cmd.StdoutPipe()
		testkit.Must(t, err)
		testkit.Must(t, cmd.Start())
		output := bufio.NewReader(pipe)
		first, err := output.ReadString('\n')
		testkit.Must(t, err)
		time.Sleep(time.Duration(random.IntN(8000)) * time.Microsecond) // only picks the moment of the kill
		_ = cmd.Process.Kill()
		rest, _ := io.ReadAll(output)
		_ = cmd.Wait()
		acknowledged = append(acknowledged, strings.Split(strings.TrimSpace(first+string(rest)), "\n")...)
	}
	f.wantAgreement(acknowledged)
}
