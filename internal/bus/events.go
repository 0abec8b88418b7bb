// Package bus tells wicked-bus what the ledger records, and wicked-brain what is worth remembering.
// Both are optional. A helper process does the telling, so neither can hold up or fail a command.
package bus

import (
	"encoding/json"
	"maps"
	"path/filepath"

	"github.com/wicked-testing/wicked-testing/evidence"
	"github.com/wicked-testing/wicked-testing/internal/project"
	"github.com/wicked-testing/wicked-testing/internal/stamp"
	"github.com/wicked-testing/wicked-testing/internal/textfile"
	"github.com/wicked-testing/wicked-testing/internal/version"
	"github.com/wicked-testing/wicked-testing/store"
)

const maxManifest = 64 << 20

// fields are what one kind of event adds to the common ones. The six kinds share few, and some must be null.
type fields map[string]any

// Event is one call of `wicked-bus emit`.
type Event struct {
	Type    string          `json:"type"`
	Payload json.RawMessage `json:"payload"`
}

func newEvent(kind, subdomain, projectID string, own fields) *Event {
	all := fields{
		"event_type": kind, "domain": version.Name, "subdomain": subdomain, "emitted_at": stamp.Now(),
		"project_id": projectID, "wicked_testing_version": version.Number,
	}
	maps.Copy(all, own)
	payload, _ := json.Marshal(all) // It holds only strings and numbers.
	return &Event{kind, payload}
}

func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// eventsOf gives the events of any record but a verdict.
func eventsOf(change store.Change) (events []*Event) {
	add := func(kind, subdomain string, own fields) {
		events = append(events, newEvent(kind, subdomain, change.ProjectID, own))
	}
	switch r := change.Record.(type) {
	case *store.Strategy:
		var count int
		r.Extra("scenario_count", &count)
		if change.Created {
			add("wicked.teststrategy.authored", "scenario.authoring", fields{"strategy_id": r.ID, "scenario_count": count})
		}
	case *store.Scenario:
		if !r.Deleted {
			add("wicked.scenario.authored", "scenario.authoring",
				fields{"scenario_id": r.ID, "strategy_id": orNull(r.StrategyID), "format_version": r.FormatVersion})
		}
	case *store.Run:
		if change.Created {
			add("wicked.testrun.started", "testrun", fields{"run_id": r.ID, "scenario_id": r.ScenarioID, "started_at": r.StartedAt})
		}
		if r.FinishedAt != "" {
			add("wicked.testrun.finished", "testrun", fields{
				"run_id": r.ID, "scenario_id": r.ScenarioID, "status": r.Status,
				"started_at": r.StartedAt, "finished_at": r.FinishedAt, "evidence_path": orNull(r.EvidencePath),
			})
		}
	}
	return events
}

// verdictEvents are sent once the call is over, so that a listener finds the manifest.
func verdictEvents(root, projectID string, v *store.Verdict) []*Event {
	events := []*Event{newEvent("wicked.verdict.recorded", "verdict", projectID, fields{
		"verdict_id": v.ID, "run_id": v.RunID, "verdict": v.Verdict, "reviewer": v.Reviewer, "evidence_path": orNull(v.EvidencePath),
	})}
	var manifest evidence.Manifest
	if textfile.ReadJSON(filepath.Join(project.EvidenceDir(root, v.RunID), evidence.ManifestFile), maxManifest, &manifest) == nil {
		events = append(events, newEvent("wicked.evidence.captured", "evidence", projectID,
			fields{"run_id": v.RunID, "evidence_path": v.EvidencePath, "artifact_count": len(manifest.Artifacts)}))
	}
	return events
}
