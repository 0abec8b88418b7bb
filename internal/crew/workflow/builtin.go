package workflow

const proveIt = " Show each criterion with a scenario in scenarios/: a Markdown file whose steps have a bash block and an **Expect** line. " +
	"The test phase passes only if there are scenarios and all of them pass. Never weaken an existing test or scenario."

const exercise = "Use the change as its users would, also with bad input, and report what you saw."

func builtIn() []*Workflow {
	return []*Workflow{
		chain("feature",
			Phase{ID: "clarify", Kind: Recon, GateType: "value", Gate: Confirm,
				Instructions: "Restate the request as numbered criteria that a test could check. List what is unclear, and what is out of scope."},
			Phase{ID: "design", Kind: Recon, GateType: "strategy",
				Instructions: "Read the code that the criteria touch. Name the smallest change that meets them, file by file, and its risks."},
			Phase{ID: "build", Kind: Build, Role: Creator, GateType: "execution", ExecutesCode: true,
				Instructions: "Make the change as designed." + proveIt},
			Phase{ID: "adversarial-review", Kind: Review, Role: Evaluator, GateType: "execution", Gate: Confirm, Pin: PinChanged,
				Instructions: "Assume that the change has a defect, and look for it: edge cases, error paths, criteria that no test checks."},
			Phase{ID: "test", Kind: Test, GateType: "execution", Gate: ConfirmUnlessPassed, VerifiedEvidence: true, Instructions: exercise},
			Phase{ID: "review", Kind: Review, GateType: "execution",
				Instructions: "Go through the criteria one by one, and say what shows that each is met."}),
		chain("bug",
			Phase{ID: "triage", Kind: Recon, GateType: "value",
				Instructions: "Say what happens, what should happen, and where in the code the cause most likely lies."},
			Phase{ID: "reproduce", Kind: Test, GateType: "value",
				Instructions: "Find the shortest commands that show the fault, and report them with their output."},
			Phase{ID: "fix", Kind: Build, Role: Creator, GateType: "execution", ExecutesCode: true,
				Instructions: "Mend the cause, and its other cases too." + proveIt},
			Phase{ID: "verify", Kind: Test, Role: Evaluator, GateType: "execution", Gate: ConfirmUnlessPassed, VerifiedEvidence: true,
				Instructions: "Repeat the reproduction. " + exercise}),
		chain("migration",
			Phase{ID: "plan", Kind: Recon, GateType: "strategy", Gate: Confirm,
				Instructions: "List what must move, in which order, how each step is undone, and what must stay the same."},
			Phase{ID: "execute", Kind: Build, Role: Creator, GateType: "execution", ExecutesCode: true,
				Instructions: "Build the new path beside the old one." + proveIt},
			Phase{ID: "cutover", Kind: Build, GateType: "execution", Gate: ConfirmAlways, ExecutesCode: true,
				Instructions: "Switch every caller to the new path."},
			Phase{ID: "verify", Kind: Test, Role: Evaluator, GateType: "execution", Gate: ConfirmUnlessPassed, VerifiedEvidence: true,
				Instructions: "Check that what had to stay the same did. " + exercise},
			Phase{ID: "cleanup", Kind: Build,
				Instructions: "List what the old path leaves behind, and when each piece can safely go."}),
		chain("collab",
			Phase{ID: "propose", Kind: Recon, Role: Creator,
				Instructions: "Propose a solution, grounded in the code, with the alternatives that you turned down."},
			Phase{ID: "critique", Kind: Review, Role: Evaluator,
				Instructions: "Check the proposal against the code. Number your findings, the gravest first."},
			Phase{ID: "revise", Kind: Recon, Role: Creator,
				Instructions: "Answer each finding by its number, then give the whole revised proposal."},
			Phase{ID: "verdict", Kind: Review, Role: Evaluator, Gate: Confirm,
				Instructions: "Decide whether the revised proposal is sound, and name each finding that still stands."}),
	}
}

// chain makes each phase depend on the one before.
func chain(id string, phases ...Phase) *Workflow {
	for i := 1; i < len(phases); i++ {
		phases[i].DependsOn = []string{phases[i-1].ID}
	}
	w := &Workflow{ID: id, Phases: phases}
	if err := w.check(); err != nil {
		panic(err)
	}
	return w
}

// AdHoc is what a run without a workflow does: one builder, and somebody else's review.
func AdHoc() *Workflow {
	return chain("adhoc",
		Phase{ID: "u1", Kind: Build, Role: Creator, ExecutesCode: true},
		Phase{ID: "u2", Kind: Review, Role: Evaluator, Instructions: "Check that the task was done, and done rightly."})
}
