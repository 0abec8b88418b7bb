package guide

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

func (r *round) probeClean(ctx context.Context, b *Bench) {
	list, err := b.List(ctx)
	if err == nil && len(list) == 0 {
		err = errors.New("the list names no test")
	}
	r.record("list", err)
	run := b.Suite(ctx)
	r.record("run", unless(run.Green(), "needs a green base: the clean run %s", run))
	if b.Check.Version != nil {
		r.RunnerVersion, err = b.Version(ctx)
		r.record("version", err)
	}
	if run.Green() && (run.Counted || b.Check.Parser != nil && b.Check.Parser.Count != "") {
		// Some runners list the tests that they skip, and some do not.
		complete := run.Executed <= len(list) && len(list) <= run.Executed+run.Skipped
		r.record("complete", unless(complete, "%d tests were executed and %d skipped, but %d are listed", run.Executed, run.Skipped, len(list)))
	}
}

func (r *round) probeOne(ctx context.Context, b *Bench) {
	mutation := b.Check.Probes.Mutation
	found, err := b.failsExactly("the run", b.Suite(ctx), mutation)
	if err == nil {
		rest := b.Suite(ctx, found...)
		err = unless(rest.Green(), "with %s deselected the run %s", Names(found), rest)
	}
	r.record("mutation", err)
	if b.Check.Affected == nil {
		return
	}
	argv := FillFiles(b.Check.Affected.Run, []string{mutation.File})
	if argv == nil {
		r.record("affected", errors.New("the mutation file's name would read as a flag"))
		return
	}
	run := b.Results(ctx, argv)
	r.record("affected", unless(b.Failed(run) && slices.ContainsFunc(run.Failures, mutation.is), "the affected run must fail %s, but %s", mutation.ExpectID, run))
}

func (r *round) probeBoth(ctx context.Context, b *Bench) {
	mutations := b.Check.mutations()
	if len(mutations) < 2 {
		r.record("multi", errors.New("no `probes.mutation2`"))
	}
	if b.Check.Alone == nil {
		r.failRest(errors.New("no `alone`"))
		return
	}
	list, err := b.List(ctx)
	if err != nil {
		r.failRest(err)
		return
	}
	run := b.Suite(ctx)
	found, err := b.failsExactly("the run", run, mutations...)
	if err == nil && len(found) == 2 {
		err = b.probeMulti(ctx, list, found)
	}
	r.record("multi", err)
	r.record("ids", b.probeIDs(list, run))
	at := slices.IndexFunc(run.Failures, mutations[0].is)
	if at < 0 {
		r.failRest(fmt.Errorf("the run must fail %s, but %s", mutations[0].ExpectID, run))
		return
	}
	neighbour, err := b.passingNeighbour(list, run, run.Failures[at])
	if err != nil {
		r.failRest(err)
		return
	}
	r.record("alone", b.probeAlone(ctx, run.Failures[at], neighbour))
	r.record("deselect", b.ListsTheRest(ctx, list, neighbour))
}

func (m *Mutation) is(test Test) bool {
	return test.ID == m.ExpectID && (m.ExpectQ == "" || test.Q == m.ExpectQ)
}

// failsExactly gives the failure of each mutation, if the run failed those and no others.
func (b *Bench) failsExactly(what string, run *Run, mutations ...*Mutation) ([]Test, error) {
	var found, expected []Test
	for _, m := range mutations {
		expected = append(expected, Test{m.ExpectQ, m.ExpectID})
		if at := slices.IndexFunc(run.Failures, m.is); at >= 0 && !slices.Contains(found, run.Failures[at]) {
			found = append(found, run.Failures[at])
		}
	}
	exact := b.Failed(run) && len(found) == len(mutations) && len(run.Failures) == len(mutations)
	return found, unless(exact, "%s must exit with one of %v and fail exactly %s, but %s", what, b.Check.FailedExit, Names(expected), run)
}

func (b *Bench) probeMulti(ctx context.Context, list, both []Test) error {
	if rest := b.Suite(ctx, both...); !rest.Green() {
		return fmt.Errorf("with both deselected the run %s", rest)
	}
	if err := b.ListsTheRest(ctx, list, both...); err != nil {
		return err
	}
	_, err := b.failsExactly("with the first deselected the run", b.Suite(ctx, both[0]), b.Check.Probes.Mutation2)
	return err
}

func (b *Bench) probeIDs(list []Test, run *Run) error {
	named := distinct(slices.Concat(run.Failures, run.Ran))
	if len(named) == 0 {
		return fmt.Errorf("the results name no test: the run %s", run)
	}
	missing := b.Check.Unlisted(list, named)
	return unless(len(missing) == 0, "the results name tests that the list does not: %s", Names(missing))
}

// passingNeighbour is a test under the failing one's qualifier that passed, and that its id alone can select.
func (b *Bench) passingNeighbour(list []Test, run *Run, failing Test) (Test, error) {
	candidates := list
	if len(run.Ran) > 0 {
		candidates = run.Ran
	}
	// The one that the mutation file holds is likely to be quick, and to need no other test.
	candidates = slices.Clone(candidates)
	slices.SortStableFunc(candidates, func(x, y Test) int { return sharedStart(y.ID, failing.ID) - sharedStart(x.ID, failing.ID) })
	for _, test := range candidates {
		failed := slices.ContainsFunc(run.Failures, func(f Test) bool { return f.ID == test.ID })
		if !failed && b.Check.Listed(test).Q == b.Check.Listed(failing).Q && len(b.Check.Namesakes(list, test)) == 1 {
			if test.Q == "" {
				test.Q = failing.Q
			}
			return test, nil
		}
	}
	return Test{}, fmt.Errorf("no passing test has the qualifier of %s; put one beside it in the mutation file", failing)
}

func sharedStart(a, b string) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

func (b *Bench) probeAlone(ctx context.Context, failing, passing Test) error {
	ranOne := func(run *Run) bool { return b.Check.Results.Kind != KindJUnit || len(run.Ran) == 1 }
	run := b.Alone(ctx, failing)
	if _, err := b.failsExactly("the run alone", run, b.Check.Probes.Mutation); err != nil {
		return err
	}
	if !ranOne(run) {
		return fmt.Errorf("%s alone ran %s", failing, Names(run.Ran))
	}
	if run = b.Alone(ctx, passing); !run.Green() {
		return fmt.Errorf("the passing test %s alone %s", passing, run)
	}
	return unless(ranOne(run), "%s alone ran %s", passing, Names(run.Ran))
}

// ListsTheRest checks that deselecting tests takes exactly those out of the list.
func (b *Bench) ListsTheRest(ctx context.Context, list []Test, deselected ...Test) error {
	rest, err := b.List(ctx, deselected...)
	if err != nil {
		return err
	}
	return b.Check.exactlyTheRest(list, deselected, rest)
}

func unless(holds bool, format string, args ...any) error {
	if holds {
		return nil
	}
	return fmt.Errorf(format, args...)
}
