// The ledger: verdict history, and one run's sealed evidence.
import { api } from "./api.js";
import { bar, byDay, strip } from "./charts.js";
import { badge, button, card, fill, h, lazy, pre, quiet, table, when } from "./dom.js";

/** @type {View} */
export async function ledgerView(main) {
  /** @type {Ledger} */
  const ledger = await api("/ledger");
  const { runs, flakes } = ledger;
  if (runs.length === 0) {
    fill(main, h("h1", {}, "Ledger"), quiet("No runs yet. Run ", h("code", {}, "wicked-testing acceptance scenarios/"), "."));
    return;
  }
  const scenarios = [...Map.groupBy(runs, (run) => run.scenario_name)];
  fill(main,
    h("h1", {}, "Ledger"),
    quiet(`${ledger.older_runs ? "The newest " : ""}${ledger.total_runs} runs: ${ledger.passed} passed, ${ledger.failed} failed.`),
    h("div", { class: "columns" },
      card("Verdicts by day", byDay(runs)),
      card("Flake rates", quiet("Repeats on the same plan and work tree that came out otherwise."), flakes.length === 0 && quiet("No run was repeated."),
        flakes.slice(0, 10).map(({ scenario, repeats, flips }) => [h("p", {}, `${scenario}: ${flips} of ${repeats}`), bar(flips / repeats, "bad")]))),
    card("History", table(["Scenario", "Newest", "Last 30 runs"], scenarios.map(([name, own]) => [name, outcome(own[0]), strip(own.slice(0, 30).toReversed())]))),
    card("Runs", table(["Scenario", "Verdict", "Why", "Started"], runs.slice(0, 100).map((run) =>
      [h("a", { href: `#/ledger/${run.id}` }, run.scenario_name), outcome(run), run.reason, when(run.started_at)]))));
}

/** @param {LedgerRun} run */
const outcome = (run) => badge(run.verdict ?? `${run.status}, not reviewed`);

/** @type {View} */
export async function sealedRunView(main, id) {
  const route = `/ledger/runs/${id}`;
  /** @type {SealedRun} */
  const { seal, verdict, plan, record, files } = await api(route);
  const review = verdict?.review;
  /** @param {number} step */
  const checks = (step) => {
    const own = review?.results?.filter((check) => (check.step ?? 0) === step) ?? [];
    return own.length > 0 && table(["Result", "Assertion", "Found"], own.map((c) => [badge(c.status), h("code", {}, c.assertion), c.actual ?? c.quote]));
  };
  /** @param {string} prefix */
  const filesOf = (prefix) => files.filter((file) => file.bytes > 0 && file.path.startsWith(prefix)).map((file) =>
    lazy([file.path, h("span", { class: "quiet" }, ` ${file.bytes.toLocaleString()} bytes`)], () => pages(route, file.path, 0)));
  const whole = checks(0);

  fill(main,
    h("h1", {}, plan?.name ?? `Run ${id}`),
    review && h("p", {}, badge(review.verdict), ` ${review.reason}. Isolation: ${review.isolation.level}.`),
    card("Seal",
      seal.intact && h("p", { class: "good" }, "Intact. Signed by ", h("code", {}, seal.signer)),
      !seal.sealed && h("p", { class: "open" }, "This evidence is not sealed, so nothing vouches for it."),
      seal.sealed && seal.problems.map((problem) => h("p", { class: "bad" }, `${problem.code}: ${problem.message}`))),
    plan?.steps?.map((step) => {
      const ran = record?.steps?.find(({ number }) => number === step.number);
      return card(`Step ${step.number}: ${step.title}`,
        quiet(ran ? ran.skipped || `Exit code ${ran.exit_code}, in ${ran.duration_ms} ms.` : "Not run."),
        step.blocks.map((block) => pre(block.code)), checks(step.number), filesOf(`step-${step.number}.`));
    }),
    whole && card("The run as a whole", whole),
    card("All evidence", filesOf("")));
}

/** @type {(route: string, path: string, offset: number) => Promise<Child>} */
async function pages(route, path, offset) {
  /** @type {{text: string, next_offset?: number}} */
  const { text, next_offset: next } = await api(`${route}/file?${new URLSearchParams({ path, offset: String(offset) })}`);
  const rest = h("div");
  if (next) fill(rest, button("More", async () => fill(rest, await pages(route, path, next)).querySelector("pre")?.focus()));
  return [pre(text), rest];
}
