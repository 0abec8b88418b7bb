// The panels beside a run's thread.
import { api } from "./api.js";
import { bar } from "./charts.js";
import { card, h, lazy, pre, quiet, table } from "./dom.js";

/** @param {Sum} sum */
const tokens = (sum) => (sum.tokens === null ? "unavailable" : `${sum.tokens.toLocaleString()}${sum.partial ? " or more" : ""}`);

/** @param {Sum} sum */
const cost = (sum) => (sum.costUsd === null ? "unknown" : `$${sum.costUsd.toFixed(2)}${sum.costPartial ? " or more" : ""}`);

/** @param {Run["burn"]} burn */
export function burnCard({ total, work, rework, governance, bySeat, byUnit }) {
  if (total.calls === 0) return card("Burn", quiet("Nothing spent yet."));
  /** @type {(heading: string, sums: Sum[]) => HTMLElement} */
  const sums = (heading, all) => table([heading, "Tokens", "API price"], all.map((sum) => [sum.name, tokens(sum), cost(sum)]));
  const parts = Object.entries({ Work: work, Rework: rework, Governance: governance });
  return card("Burn",
    h("p", {}, "Tokens in all: ", h("b", {}, tokens(total))),
    table(["Spent on", "Tokens", "Share"], parts.map(([name, sum]) => [name, tokens(sum), bar((sum.tokens ?? 0) / (total.tokens || 1), "quiet")])),
    sums("Seat", bySeat),
    h("details", {}, h("summary", {}, "By unit"), sums("Unit", byUnit)));
}

/** @param {Assumption[]} assumptions */
export const assumptionsCard = (assumptions) =>
  card("Assumptions", assumptions.length === 0 && quiet("None recorded."), assumptions.map((a) =>
    h("p", {}, h("span", { class: `badge ${a.known ? "good" : "open"}` }, a.known ? "known" : "needs research"), " ", h("b", {}, a.library), ` ${a.transform}: ${a.detail}`)));

/** @param {Run["messages"]} messages */
export const messagesCard = (messages) =>
  messages.length > 0 && card("Messages", messages.map(({ message, target, receipts }) => [
    h("p", {}, message),
    quiet(`For ${target}. `, receipts.length > 0 ? `Delivered to ${receipts.map((receipt) => receipt.cli).join(", ")}.` : "Queued."),
  ]));

/** @param {Unit[]} units */
export const votesCard = (units) =>
  card("Votes", units.map(({ phase, routing, ballots = [] }) => routing && h("details", {},
    h("summary", {}, h("b", {}, phase.id), `: ${routing.winner ?? ""} `,
      h("span", { class: "quiet" }, routing.method === "council" ? `${routing.agreement_pct}% of the council` : routing.method.replaceAll("_", " "))),
    routing.reason && quiet(routing.reason),
    ballots.length === 0 && quiet("There was no vote."),
    ballots.map((round, i) => [
      h("h3", {}, `Round ${i + 1}`),
      round.map((b) => h("p", {}, h("b", {}, b.seat), ` (${b.lens}) `, b.error ?? `for ${b.choice}: ${b.reason ?? ""}`, b.top_risk && `. Risk: ${b.top_risk}`)),
    ]))));

/** @type {(route: string, units: Unit[]) => Child} */
export function outputsCard(route, units) {
  const started = units.filter((unit) => unit.attempts.length > 0);
  return started.length > 0 && card("Output", started.map((unit) => lazy(unit.phase.id, async () => {
    /** @type {{output: string | null, outputUnavailable?: string}} */
    const { output, outputUnavailable } = await api(`${route}/units/${unit.ord}/output`);
    return output ? pre(output) : quiet(outputUnavailable ?? "It said nothing.");
  })));
}
