// One crew run, live.
import { api } from "./api.js";
import { badge, button, card, coalesce, field, fill, form, h, pre, quiet, region, select, tone } from "./dom.js";
import { gateCard, questionCard, reassignControl } from "./gate.js";
import { assumptionsCard, burnCard, messagesCard, outputsCard, votesCard } from "./panels.js";
import { thread } from "./thread.js";

/** @type {View} */
export async function runView(main, id) {
  const route = `/runs/${id}`;
  const [head, asks, live, bar, rail, outputs] = Array.from({ length: 6 }, region);
  const log = thread();
  const output = pre();

  /** @param {Run} run */
  const working = (run) => run.units.find((unit) => run.session.status === "executing" && unit.attempts.at(-1)?.stage === "working");

  /** @type {Unit | undefined} */
  let busy;
  const refreshOutput = coalesce(async () => {
    if (!busy) return;
    /** @type {{output: string | null}} */
    const reply = await api(`${route}/units/${busy.ord}/output`);
    output.textContent = reply.output?.slice(-20000) || "Nothing said yet.";
    output.scrollTop = output.scrollHeight;
  });

  const refresh = coalesce(async () => {
    /** @type {[{run: Run}, {events: CrewEvent[]}]} */
    const [{ run }, { events }] = await Promise.all([api(route), api(`${route}/events`)]);
    const { session, units, gate, elicitation } = run;
    const question = elicitation?.action ? undefined : elicitation;
    const over = session.status === "completed" || session.status === "cancelled";
    busy = working(run);
    head.update([session.status, session.confinement, run.stalled, units], () => heading(route, run, over));
    asks.update([gate?.id, question], () => [gate && gateCard(route, run, gate), question && questionCard(route, question)]);
    live.update([busy?.ord, busy?.assigned_cli], () =>
      busy && card(`${busy.assigned_cli || "The engine"} is working on ${busy.phase.id}`, output, h("div", { class: "row" }, reassignControl(route, run))));
    bar.update(over, () => !over && injectBar(route, session.clis));
    rail.update([run.burn, run.assumptions, run.messages, units.map((unit) => unit.routing)], () =>
      [burnCard(run.burn), assumptionsCard(run.assumptions), messagesCard(run.messages), votesCard(units)]);
    outputs.update(units.map((unit) => unit.attempts.length), () => outputsCard(route, units));
    log.extend(events);
    await refreshOutput();
  });

  await refresh();
  fill(main, head.element, h("div", { class: "columns" },
    h("div", {}, asks.element, live.element, card("Thread", log.element, bar.element), outputs.element), rail.element));
  log.toEnd();
  return (event) => {
    if (event.type === "heartbeat" || event.session === id) (event.type === "unitOutputDelta" ? refreshOutput : refresh)();
  };
}

/** @type {(route: string, run: Run, over: boolean) => Child} */
function heading(route, run, over) {
  const { session } = run;
  const leftOut = session.clis.filter((seat) => seat.unavailable).map((seat) => `${seat.key} (${seat.unavailable})`);
  const resumable = !run.gate && run.stalled && !run.driven;
  return [
    h("div", { class: "row" },
      h("div", { class: "grow" },
        h("h1", {}, session.problem.slice(0, 300)),
        quiet(badge(session.status), ` ${session.workflow_id} workflow, on the branch `, h("code", {}, session.branch),
          session.confinement === "compared" && ". This system cannot confine workers.",
          leftOut.length > 0 && `. Left out: ${leftOut.join(", ")}`)),
      resumable && button("Resume", () => api(`${route}/resume`, {}), "primary"),
      button("Export evidence", () => save(`${session.id}-evidence.json`, `${route}/evidence`)),
      !over && button("Cancel run", () => confirm("End this run for good?") && api(`${route}/cancel`, {}), "bad")),
    h("ol", { class: "phases", "aria-label": "Phases" }, run.units.map((unit) => phase(unit, unit.ord === session.unit_ix + 1 && !over))),
    !run.gate && run.stalled && h("section", { class: "card asks" }, h("h2", {}, "Why this run is stalled"), pre(run.stalled)),
  ];
}

/** @type {(unit: Unit, current: boolean) => HTMLElement} */
function phase(unit, current) {
  const waiting = unit.status === "distributed" || unit.status === "pending";
  const state = waiting ? (unit.attempts.at(-1)?.stage ?? "closed") : unit.status;
  const by = unit.assigned_cli || unit.routing?.method.replaceAll("_", " ");
  const words = [state === "closed" ? (current ? "next" : "waiting") : state, by, unit.attempts.length > 1 && `try ${unit.attempts.length}`];
  return h("li", { class: waiting && current ? "open" : tone(unit.status), "aria-current": current && "step" },
    h("b", {}, unit.phase.id), words.filter(Boolean).join(" · "));
}

/** @type {(route: string, seats: Seat[]) => HTMLElement} */
function injectBar(route, seats) {
  const message = h("input", { required: true, autocomplete: "off" });
  const target = select([["all", "Every seat"], ...seats.filter((seat) => !seat.unavailable).map((seat) => /** @type {[string, string]} */ ([seat.key, seat.key]))]);
  async function send() {
    await api(`${route}/inject`, { message: message.value, target: target.value });
    message.value = "";
  }
  return form(send, h("div", { class: "row" }, field("Message", message, "grow"), field("To", target), h("button", {}, "Send")));
}

/** @type {(name: string, route: string) => Promise<void>} */
async function save(name, route) {
  const href = URL.createObjectURL(new Blob([JSON.stringify(await api(route), null, 2)], { type: "application/json" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}
