// Chooses the view from the address, and wires the header.
import { stream } from "./api.js";
import { byId, fill, h } from "./dom.js";
import { ledgerView, sealedRunView } from "./ledger.js";
import { runView } from "./run.js";
import { runsView } from "./runs.js";
import { tasksView, waitingView } from "./waiting.js";

/** Each section's view, and that of one of its items. @type {Map<string, View[]>} */
const sections = new Map([
  ["runs", [runsView, runView]],
  ["ledger", [ledgerView, sealedRunView]],
  ["waiting", [waitingView]],
  ["tasks", [tasksView]],
]);

/** @type {Awaited<ReturnType<View>>} */
let listener;

async function show() {
  const [, name, id = ""] = location.hash.split("/");
  const section = sections.has(name) ? name : "runs";
  const view = sections.get(section)?.at(id ? -1 : 0) ?? runsView;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.getAttribute("href") === `#/${section}` ? "page" : null;
  // Each view gets an element of its own, so that a slow one cannot draw over its successor.
  const page = h("div", {}, h("h1", {}, "Loading"));
  fill(byId("content"), page);
  listener = undefined;
  byId("alert").textContent = "";
  try {
    const listen = await view(page, id);
    if (page.isConnected) listener = listen;
  } catch (error) {
    fill(page, h("h1", {}, "This cannot be shown"), h("p", { class: "bad" }, error instanceof Error ? error.message : String(error)));
  }
  document.title = `${page.querySelector("h1")?.textContent?.slice(0, 60)} · wicked-testing studio`;
}

const root = document.documentElement;
root.dataset.theme = localStorage.getItem("theme") ?? "";
byId("theme").addEventListener("click", () => {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  localStorage.setItem("theme", root.dataset.theme);
});
byId("skip").addEventListener("click", () => byId("content").focus());
addEventListener("hashchange", () => {
  byId("content").focus({ preventScroll: true });
  show();
});

await show();
stream(
  (event) => listener?.(event),
  (connected) => fill(byId("connection"), !connected && "Not connected"),
);
