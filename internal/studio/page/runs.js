// The list of crew runs, and the form that starts one.
import { api } from "./api.js";
import { badge, card, coalesce, field, fill, form, h, quiet, region, select, table, when } from "./dom.js";

/** @type {View} */
export async function runsView(main) {
  const list = region();
  const refresh = coalesce(async () => {
    /** @type {{runs: Run[], problems?: string[]}} */
    const { runs, problems = [] } = await api("/runs");
    list.update([runs.map((run) => [run.session.id, run.session.status, run.stalled]), problems], () =>
      card("Runs", problems.map((problem) => h("p", { class: "bad" }, problem)), runs.length > 0 ? runTable(runs) : quiet("No runs yet.")));
  });
  const [launcher] = await Promise.all([launchForm(), refresh()]);
  fill(main, h("h1", {}, "Crew runs"), list.element, launcher);
  return (event) => event.type === "unitOutputDelta" || refresh();
}

/** @param {Run[]} runs */
const runTable = (runs) =>
  table(["Task", "Workflow", "Status", "Started"], runs.map(({ session, stalled }) => [
    [h("a", { href: `#/runs/${session.id}` }, session.problem.slice(0, 120)), stalled && quiet(stalled.slice(0, 200))],
    session.workflow_id,
    badge(session.status),
    when(session.created_at),
  ]));

async function launchForm() {
  /** @type {[{workflows: {id: string}[], warnings?: string[]}, {roster: Seat[]}]} */
  const [{ workflows, warnings = [] }, { roster }] = await Promise.all([api("/workflows"), api("/roster")]);
  const problem = h("textarea", { rows: 3, required: true });
  const workflow = select(workflows.map(({ id }) => [id, id]));
  const policy = select([["workflow", "At the workflow's gates"], ["all", "Before every unit"], ["none", "Never"]]);
  const council = h("input", { type: "checkbox", checked: true });
  const seats = roster.filter((seat) => !seat.unavailable).map((seat) => h("input", { type: "checkbox", value: seat.key, checked: true }));
  const missing = roster.filter((seat) => seat.unavailable).map((seat) => seat.key);

  async function start() {
    const chosen = seats.filter((box) => box.checked).map((box) => box.value);
    if (chosen.length === 0) throw new Error("A run needs at least one seat.");
    /** @type {{runId: string}} */
    const { runId } = await api("/runs", {
      problem: problem.value, workflow: workflow.value, humanConfirm: policy.value, council: council.checked, seats: chosen,
    });
    location.hash = `#/runs/${runId}`;
  }

  return card("Start a run", warnings.map((warning) => h("p", { class: "open" }, warning)), form(start,
    field("Task", problem),
    h("div", { class: "row" },
      field("Workflow", workflow),
      field("Wait for me", policy),
      seats.map((box) => h("label", { class: "check" }, box, box.value)),
      h("label", { class: "check" }, council, "Let the council vote"),
      h("button", { class: "primary" }, "Start")),
    missing.length > 0 && quiet(`Not installed: ${missing.join(", ")}.`)));
}
