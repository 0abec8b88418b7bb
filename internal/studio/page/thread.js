// A run's events, told as sentences.
import { badge, h } from "./dom.js";

const decisions = new Map([["approve", "approved"], ["reject", "rejected the run"], ["request_changes", "sent the work back"]]);

/** @type {Record<string, (e: CrewEvent) => Child>} */
const sentences = {
  sessionStarted: () => "The run started.",
  seatLeftOut: (e) => e.reason !== "not installed" && `${e.cli} is left out: ${e.reason}.`,
  councilVoted: (e) => `the council chose ${e.cli}, with ${e.routing?.agreement_pct ?? 0}% in round ${e.round}.`,
  councilSeatFailed: (e) => `${e.cli} cast no vote: ${e.reason}`,
  unitReassigned: (e) => `moved to ${e.cli || e.routing?.method.replaceAll("_", " ")}: ${e.reason}.`,
  unitDispatched: (e) => `${e.cli || "the engine"} started.`,
  acpFallback: (e) => `${e.cli} runs without ACP (${e.text}).`,
  toolInvoked: (e) => h("span", { class: "quiet" }, `${e.cli} used ${e.text}`),
  gateEvaluated: (e) => e.decision !== "N-A" && [badge(e.decision ?? ""), ` by ${e.by}.`],
  unitDone: (e) => `done${e.files ? `, and changed ${e.files.slice(0, 8).join(", ")}` : ""}.`,
  unitDenied: (e) => h("span", { class: "bad" }, `denied: ${e.reason?.slice(0, 300)}`),
  stepFailed: (e) => h("span", { class: "bad" }, e.reason),
  failureTriaged: (e) => `${e.by} decided ${e.decision} ${e.text ?? ""} ${e.reason ?? ""}`,
  unitInterrupted: (e) => `interrupted, and ${e.reason}.`,
  awaitingHuman: () => h("span", { class: "open" }, "waits for you."),
  gateDecided: (e) => `${e.by} ${decisions.get(e.decision ?? "")}${e.text ? `: ${e.text}` : "."}`,
  workerMessageQueued: (e) => `Queued for ${e.cli}: ${e.text}`,
  workerMessageInjected: (e) => `delivered to ${e.cli}: ${e.text}`,
  elicitationRequested: (e) => `asks: ${e.text}`,
  elicitationAnswered: (e) => `${e.by} answered: ${e.text ?? e.decision}`,
  sessionCompleted: () => h("span", { class: "good" }, "The run completed."),
  sessionFailed: () => h("span", { class: "bad" }, "The run failed."),
  runCancelled: (e) => `The run was ${e.reason}.`,
};

export function thread() {
  const list = h("ol");
  const element = h("div", { class: "thread", role: "log", tabindex: 0, "aria-label": "Events" }, list);
  const toEnd = () => element.scrollTo(0, element.scrollHeight);
  let told = 0;
  return {
    element,
    toEnd,
    /** Adds the events that are new, and follows them unless the reader has scrolled back. @param {CrewEvent[]} events */
    extend(events) {
      const following = element.scrollHeight - element.scrollTop - element.clientHeight < 40;
      for (const event of events.slice(told)) {
        const sentence = sentences[event.type]?.(event);
        const time = h("time", { datetime: event.ts }, new Date(event.ts).toTimeString().slice(0, 8));
        if (sentence) list.append(h("li", {}, time, h("span", {}, event.phase && h("b", {}, `${event.phase}: `), sentence)));
      }
      told = events.length;
      if (following) toEnd();
    },
  };
}
