// Small SVG charts. Each has its figures as text too, so that none relies on colour.
import { h, svg, tone } from "./dom.js";

/** @type {(share: number, colour: string) => Element} */
export const bar = (share, colour) =>
  svg("svg", { class: `bar ${colour}`, role: "img", "aria-label": `${Math.round(share * 100)}%` }, svg("rect", { width: `${share * 100}%`, height: "100%" }));

/** A scenario's runs, oldest first: a pass is tall, a failure hangs below, anything else is a dash. @param {LedgerRun[]} runs */
export const strip = (runs) =>
  svg("svg", { height: 22, role: "img", "aria-label": runs.map((run) => run.verdict ?? run.status).join(", ") }, runs.map((run, i) => {
    const colour = tone(run.verdict);
    const [y, height] = colour === "good" ? [0, 12] : colour === "bad" ? [10, 12] : [9, 4];
    return svg("rect", { class: colour, x: i * 9, y, width: 7, height, rx: 1 });
  }));

const DAYS = 14;

/** Verdicts by day, stacked, for the days up to the newest run. @param {LedgerRun[]} runs newest first */
export function byDay(runs) {
  const days = Array.from({ length: DAYS }, (_, i) => {
    const date = new Date(runs[0].started_at);
    date.setDate(date.getDate() - (DAYS - 1 - i));
    const tones = runs.filter((run) => new Date(run.started_at).toDateString() === date.toDateString()).map((run) => tone(run.verdict));
    const [good, bad] = ["good", "bad"].map((colour) => tones.filter((t) => t === colour).length);
    return { label: date.toLocaleDateString(undefined, { month: "numeric", day: "numeric" }), total: tones.length, parts: { good, bad, open: tones.length - good - bad } };
  });
  const [base, width] = [130, 100 / DAYS];
  const scale = (base - 20) / Math.max(...days.map((day) => day.total));
  const told = days.filter((day) => day.total > 0).map(({ label, parts }) => `${label}: ${parts.good} passed, ${parts.bad} failed, ${parts.open} other`);
  return [
    svg("svg", { height: base + 20, role: "img", "aria-label": told.join("; ") }, days.map(({ label, total, parts }, i) => {
      const middle = { x: `${(i + 0.5) * width}%`, "text-anchor": "middle" };
      let y = base;
      return [
        Object.entries(parts).map(([colour, count]) =>
          svg("rect", { class: colour, x: `${(i + 0.15) * width}%`, width: `${width * 0.7}%`, y: (y -= count * scale), height: count * scale })),
        total > 0 && svg("text", { ...middle, y: y - 5 }, total),
        i % 2 === 1 && svg("text", { ...middle, y: base + 15 }, label),
      ];
    })),
    h("p", { class: "quiet" }, "From the bottom: ", h("b", { class: "good" }, "passed"), ", ", h("b", { class: "bad" }, "failed"), ", ", h("b", { class: "open" }, "other"), "."),
  ];
}
