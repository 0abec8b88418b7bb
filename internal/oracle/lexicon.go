package oracle

import (
	"strings"
	"sync"
)

// sense is a set of meanings that a word or phrase can have.
type sense uint64

const (
	aboutScenario sense = 1 << iota
	aboutScenarios
	aboutTests
	aboutRun
	aboutRuns
	aboutVerdict
	aboutVerdicts
	aboutOutcome
	aboutTasks
	aboutWork
	aboutStrategy
	aboutProject
	aboutProjects
	aboutSchema
	aboutVersion
	aboutLedger
	saysCount
	saysStats
	saysRecent
	saysFailed
	saysPassed
	saysErrored
	saysSkipped
	saysRunning
	saysPartial
	saysOpen
	saysInProgress
	saysDone
	saysBlocked
	saysNot
	givesOrder
	outOfScope
	// aside is out of scope, unless the question is plainly about tasks, a strategy or a verdict.
	aside
	filler

	anyRunStatus  = saysFailed | saysPassed | saysErrored | saysSkipped | saysRunning | saysPartial
	anyTaskStatus = saysOpen | saysInProgress | saysDone | saysBlocked
	anyRecord     = aboutScenario | aboutScenarios | aboutTests | aboutRun | aboutRuns | aboutVerdict | aboutVerdicts |
		aboutTasks | aboutStrategy | aboutProject | aboutProjects
)

const longestPhrase = 4

// lexicon maps words, and phrases joined by "_", to their senses. The longest phrase wins.
var lexicon = sync.OnceValue(func() map[string]sense {
	all := map[string]sense{}
	for meaning, entries := range map[sense]string{
		aboutScenario:  "scenario test_case testcase",
		aboutScenarios: "scenarios test_cases testcases cases specs scenario_list scenario_files scenario_catalog scenario_catalogue scenario_inventory",
		aboutTests:     "tests test suite checks",
		aboutRun:       "run execution test_run it_ran it_was_run it_last_ran it_was_last_run it_executed it_was_executed",
		aboutRuns:      "runs executions ran executed been_run was_run were_run we_run test_runs activity history jobs attempts tested builds been_running been_executing been_testing",
		aboutVerdict:   "whose_verdict verdict judgement judgment ruling decision conclusion review judged graded reviewer_say reviewer_said reviewer who_reviewed who_judged final_word last_word final_say assessment decide conclude",
		aboutVerdicts:  "verdicts judgements judgments rulings decisions conclusions reviews reviewers reviewed concluded decided ruled assessments sign-offs",
		aboutOutcome: `result results outcome outcomes status state how_did how_is how_was how_does why fare fared stand stands doing went
			whose_status whose_state whose_result whose_outcome ok okay healthy work works working good`,
		aboutTasks: `task tasks todo todos to-do to-dos to_dos follow-up follow-ups followup followups follow_ups follow_up backlog
			work_item work_items action_item action_items tickets ticket chores chore to_do_list left_to_do`,
		aboutWork:     "work items to_do issues",
		aboutStrategy: "strategy strategies approach approaching plan plans planning to_test we_test we_testing be_tested being_tested game_plan methodology",
		aboutProject:  "project repo repository",
		aboutProjects: "projects repos repositories",
		aboutSchema:   "schema migration migrations migrated schema_migrations",
		aboutVersion:  "version revision",
		aboutLedger:   "database db ledger store records record rows row tables table entries sqlite data datastore",
		saysCount:     "how_many number_of count counts total totals how_big how_large how_much size sizes tally empty how_full census",
		saysStats:     "stats statistics row_counts",
		saysRecent: `recent recently latest last newest lately current currently now most_recent freshest updated modified touched changed
			edited active just previous prior worked_on last_working_on`,
		saysFailed: `failed fail fails failing failure failures broken broke break breaks breaking breakage breakages red went_wrong
			gone_wrong regressed regressions unsuccessful not_pass not_passed not_passing not_succeed went_red gone_red regression bombed flunked not_work not_working`,
		saysPassed:  "passed pass passes passing green succeeded succeed successful successfully success successes",
		saysErrored: "errored error errors erroring crashed crash crashes crashing aborted blew_up inconclusive",
		saysSkipped: "skipped skip skips",
		saysRunning: "running executing in_flight in-flight still_going not_finished not_finish unfinished",
		saysPartial: "partial partially",
		saysOpen: "open outstanding pending unresolved remaining remain remains not_started not_been_started not_done not_yet_started unstarted left_to_do to_do " +
			"nobody_has_started no_one_has_started not_picked_up not_been_picked_up to_be_done needs_doing need_doing untouched incomplete not_completed not_complete not_closed unclosed",
		saysInProgress: "in_progress in-progress underway under_way ongoing being_worked working_on wip in_flight in-flight progressing underway actively have_started been_started picked_up half-done",
		saysDone:       "done completed complete finished closed resolved wrapped_up finish did_we_close ticked_off checked_off crossed_off",
		saysBlocked:    "blocked stuck stalled on_hold blockers blocker held_up waiting blocking impeded not_move not_proceed not_progress not_continue cannot_move cannot_proceed cannot_progress cannot_continue",
		saysNot:        "not never except without excluding",
		givesOrder: `delete remove drop erase wipe purge clear truncate reset update set change modify edit rename mark close reopen assign
			reassign create add insert write make generate draft author archive restore fix rerun re-run retry execute start stop cancel kill
			approve override force deploy migrate upgrade rebuild alter move schedule trigger launch prune clean send email export import
			ignore skip quarantine merge revert unblock replace flip turn bump install get_rid kick_off select run translate rewrite convert copy publish push commit build post notify`,
		outOfScope: `will going_to predict forecast tomorrow next_release next_week next_run coverage cost costs price budget
			average mean median percent percentage rate ratio slowest fastest longest shortest how_long duration flaky flakiest trend
			most_often compare users customers bugs commits lines weather password secret memory cpu
			latency uptime how_do_i how_can_i how_to recommend suggest best worst most_failures fails_most oldest
			the_most_tests fail_most fails_the_most fail_the_most break_the_most least slow faster slower`,
		aside: "should who whose engineer engineers developer developers people person team teammate",
		filler: `the_team our_team my_team filter narrow limit sort restrict a an the this that these those it its them their there here i me my we us our you your is are was were be been being am do
			does did has have had having can could would may might please kindly what which when where whether how any all every each some
			anything everything something anyone someone one ones of for in on at to from by with under about into within across over per
			and or but as so if than then up out off since after before until till between through during onward onwards later ago past
			show list give get got gets tell see view display find fetch print pull bring look know want need like let check enumerate
			exist exists existing defined registered available stored recorded filed logged issued given made applied created added written
			belong belongs belonging associated attached linked related tracked assigned marked ended end ends finish started came come go
			goes right still yet already ever again most more only far moment presently time times top first few new whole overall full
			entire summary overview details document doc name names named called contain contains cover covers covering hold holds
			include includes use uses using used receive received say said says happened happen going testing qa acceptance automated
			worked set kind sort quick quickly thanks hey hi way back date days today system app application service wicked-testing
			part inside regarding re side progress
			consist consists comprise comprises made_up make_up saw seen see sees having keep keeps kept take takes took taken put puts
			wrote write-up turn_out turned_out end_up ended_up handed hand down produced produce delivered landed land sitting sit sits
			lying live lives living remind curious wondering wonder wondered interested idea think thought able possible possibly
			according whatever regardless matter no nor also too very really actually exactly basically roughly altogether together
			else other others such same both either while once around against along among via towards toward upon off
			thing things stuff bit lot lots info information rundown breakdown roundup recap snapshot listing lists log logs report
			dump output return returns returned retrieve grab read share provide supply present describe explain summarise summarize
			lookup search identify point follow follows followed following adopted agreed chosen intended intend place effect force
			file hello ok_so well okay_so sure need needs needed wanted help mind starting beginning begin began begun counting forward
			newer older earlier final finally eventually sorted ordered order descending state_of each_one whichever currently-used`,
	} {
		for entry := range strings.FieldsSeq(entries) {
			all[entry] |= meaning
		}
	}
	return all
})

// among reports whether word is one of a space-separated list.
func among(word, list string) bool {
	return word != "" && strings.Contains(" "+list+" ", " "+word+" ")
}
