// The cards on which a person answers a run.
import { api } from "./api.js";
import { attempt, badge, button, field, fill, form, h, pre, quiet, select } from "./dom.js";

/** @type {(route: string, run: Run, gate: Gate) => HTMLElement} */
export function gateCard(route, run, gate) {
  const note = h("textarea", { rows: 2 });
  const change = h("div");
  /** @param {string} action */
  const answer = (action) => api(`${route}/gate`, { action, amend: note.value, gateId: gate.id });
  const { verdict } = gate;
  const said = gate.output?.trim();
  const tried = gate.kind !== "confirm";
  const reason = gate.reason || (verdict?.verdict === "N-A" ? "" : verdict?.reason);

  attempt(async () => {
    /** @type {{diff: string}} */
    const { diff } = await api(`${route}/diff`);
    fill(change, diff ? [h("h3", {}, "The change"), diffBlock(diff)] : quiet("No file has changed yet."));
  });

  return h("section", { class: "card asks" },
    h("h2", {}, gate.prompt),
    verdict && verdict.verdict !== "N-A" && h("p", {}, badge(verdict.verdict), ` by ${verdict.by.replaceAll("_", " ")} `,
      verdict.evidence_run_id && h("a", { href: `#/ledger/${verdict.evidence_run_id}` }, "What it saw")),
    reason && pre(reason),
    said && said !== reason && [h("h3", {}, "What the unit said"), pre(said)],
    change,
    field("Note for the next unit, or for the creator", note),
    h("div", { class: "row" },
      button(tried ? "Try the unit again" : "Approve", () => answer("approve"), gate.kind === "denied" ? undefined : "primary"),
      gate.about_ord > 0 && button("Send back", () => answer("request_changes"), gate.kind === "denied" ? "primary" : undefined),
      button("Reject", () => confirm("Rejection is final. End this run?") && answer("reject"), "bad"),
      h("span", { class: "gap" }),
      run.session.unit_ix < run.units.length && reassignControl(route, run)));
}

const DIFF_LINES = 3000;

/** @param {string} diff */
function diffBlock(diff) {
  const lines = diff.trimEnd().split("\n");
  const rest = lines.length - DIFF_LINES;
  return [pre(lines.slice(0, DIFF_LINES).map(diffLine)), rest > 0 && quiet(`${rest} more lines are on the run's branch.`)];
}

/** @param {string} line */
function diffLine(line) {
  const tone = /^(diff |index |new file|deleted file|--- |\+\+\+ |@@)/.test(line) ? "quiet" : { "+": "good", "-": "bad" }[line.charAt(0)];
  return h("span", { class: tone }, `${line}\n`);
}

/** @type {(route: string, run: Run) => Child} */
export function reassignControl(route, { session, units }) {
  const keys = session.clis.filter((seat) => seat.unavailable !== "not installed").map((seat) => seat.key);
  const seat = select([["", "A new vote"], ...keys.map((key) => /** @type {[string, string]} */ ([key, key]))]);
  return [field(`Seat for unit ${units[session.unit_ix].ord}`, seat), button("Reassign", () => api(`${route}/reassign`, { cli: seat.value }))];
}

/** @type {(route: string, question: NonNullable<Run["elicitation"]>) => HTMLElement} */
export function questionCard(route, { elicitationId, message }) {
  const response = h("input", { required: true });
  /** @param {string} action */
  const reply = (action) => api(`${route}/elicitation`, { elicitationId, action, content: { response: response.value } });
  return h("section", { class: "card asks" }, h("h2", {}, "An agent asks"), pre(message), form(() => reply("accept"),
    h("div", { class: "row" }, field("Answer", response, "grow"), h("button", { class: "primary" }, "Answer"), button("Decline", () => reply("decline")))));
}
