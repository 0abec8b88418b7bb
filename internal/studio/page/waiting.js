// What waits for a person, and the tasks.
import { api } from "./api.js";
import { badge, card, fill, h, pre, quiet, table, when } from "./dom.js";

/** @param {string} command */
const inTerminal = (command) => quiet("In a terminal: ", h("code", {}, `wicked-testing ${command}`));

/** @type {<T>(title: string, items: T[], draw: (item: T) => Child) => HTMLElement} */
const queue = (title, items, draw) => card(`${title} (${items.length})`, items.length === 0 ? quiet("None.") : items.map(draw));

/** @type {View} */
export async function waitingView(main) {
  /** @type {[Waiting, {runs: Run[]}]} */
  const [{ gate, gate_error: gateError, approvals, disputes, questions }, { runs }] = await Promise.all([api("/ledger/waiting"), api("/runs")]);
  fill(main,
    h("h1", {}, "Waiting for you"),
    queue("Crew gates", runs.filter((run) => run.gate), ({ session, gate: open }) =>
      h("p", {}, h("a", { href: `#/runs/${session.id}` }, session.problem.slice(0, 120)), `: ${open?.prompt}`)),
    queue("Approvals", approvals, (change) => [
      h("h3", {}, change.path ?? change.id),
      h("p", {}, change.detail),
      (change.before || change.after) && pre(h("span", { class: "bad" }, `- ${change.before ?? ""}\n`), h("span", { class: "good" }, `+ ${change.after ?? ""}`)),
      inTerminal(`approve ${change.id}`),
    ]),
    queue("Disputes", disputes, (dispute) => [h("h3", {}, dispute.subject), h("p", {}, dispute.reason), inTerminal(`dispute close ${dispute.id}`)]),
    queue("Open questions", questions, (question) => [
      h("h3", {}, h("a", { href: `#/ledger/${question.run_id}` }, question.scenario_path)),
      h("p", {}, question.question),
      question.why && quiet(question.why),
      inTerminal(`settle ${question.run_id}`),
    ]),
    card("The gate", gate ? [badge(gate.verdict), gate.reasons.map((reason) => h("p", {}, reason.subject && h("b", {}, `${reason.subject}: `), reason.message))] : quiet(gateError)));
}

/** @type {View} */
export async function tasksView(main) {
  /** @type {{tasks: {title: string, body?: string, status: string, updated_at: string}[]}} */
  const { tasks } = await api("/ledger/tasks");
  const rows = tasks.map((task) => [[task.title, task.body && quiet(task.body)], badge(task.status), when(task.updated_at)]);
  fill(main, h("h1", {}, "Tasks"), card("Last updated first", rows.length > 0 ? table(["Task", "Status", "Updated"], rows) : quiet("None.")));
}
