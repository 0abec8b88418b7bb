// The replies of /api/v1, as far as the page reads them.

type Child = Node | string | number | false | null | undefined | Child[];

/** A view draws itself into main, and may return a listener for the event stream. */
type View = (main: HTMLElement, id: string) => Promise<((event: CrewEvent) => void) | void>;

interface Seat { key: string; unavailable?: string }
interface Ballot { seat: string; lens: string; choice?: string; reason?: string; top_risk?: string; error?: string }
interface Routing { method: string; winner?: string; was?: string; reason?: string; agreement_pct?: number }
interface Verdict { verdict: string; by: string; reason: string; evidence_run_id?: string }
interface Assumption { library: string; transform: string; known: boolean; detail: string }
interface Sum { name?: string; calls: number; tokens: number | null; costUsd: number | null; partial?: boolean; costPartial?: boolean }
interface Gate { id: string; kind: string; ord: number; about_ord: number; prompt: string; reason?: string; output?: string; verdict?: Verdict }

interface Unit {
  ord: number;
  status: string;
  phase: { id: string };
  assigned_cli: string;
  routing: Routing | null;
  ballots?: Ballot[][];
  attempts: { stage: string }[];
  verdict?: Verdict;
}

interface Run {
  session: {
    id: string; status: string; workflow_id: string; problem: string; branch: string; unit_ix: number;
    clis: Seat[]; created_at: string; reason?: string; confinement?: string;
  };
  units: Unit[];
  gate?: Gate;
  elicitation?: { elicitationId: string; message: string; action?: string };
  messages: { message: string; target: string; receipts: { cli: string }[] }[];
  assumptions: Assumption[];
  burn: { total: Sum; work: Sum; rework: Sum; governance: Sum; bySeat: Sum[]; byUnit: Sum[] };
  driven: boolean;
  stalled?: string;
}

interface CrewEvent {
  type: string; session: string; ts: string; seq: number;
  ord?: number; phase?: string; cli?: string; text?: string; reason?: string; decision?: string; by?: string;
  round?: number; routing?: Routing; files?: string[];
}

interface LedgerRun { id: string; scenario_name: string; status: string; verdict?: string; reason?: string; started_at: string }

interface Ledger {
  total_runs: number; passed: number; failed: number; older_runs?: boolean;
  runs: LedgerRun[];
  flakes: { scenario: string; repeats: number; flips: number }[];
}

interface Check { step?: number; assertion: string; status: string; expected?: string; actual?: string; quote?: string }

interface SealedRun {
  seal: { sealed: boolean; intact: boolean; signer?: string; problems: { code: string; message: string }[] };
  verdict?: { review: { verdict: string; reason: string; results: Check[] | null; isolation: { level: string } } };
  plan?: { name: string; steps: { number: number; title: string; blocks: { code: string }[] }[] };
  record?: { steps: { number: number; exit_code: number; duration_ms: number; skipped?: string }[] | null };
  files: { path: string; bytes: number }[];
}

interface Waiting {
  gate: { verdict: string; reasons: { subject?: string; message: string }[] } | null;
  gate_error?: string;
  approvals: { id: string; path?: string; detail: string; before?: string; after?: string }[];
  disputes: { id: string; subject: string; reason: string }[];
  questions: { run_id: string; id: string; scenario_path: string; question: string; why?: string }[];
}
