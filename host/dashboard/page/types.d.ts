// What the API answers. See `host/session/src/control/messages.rs`.

type State = "approval" | "handoff" | "crashed" | "paused" | "working" | "free";

interface Agent {
  slot: number | null;
  id: string | null;
  state: State;
  holder: { client: string; pid: number } | null;
  mode: string | null;
  place: string | null;
  has_window: boolean;
  personal: boolean;
  stopped: boolean;
  silent: boolean;
  tab: string | null;
  title: string | null;
  url: string | null;
  tabs: { id: string; title: string; url: string }[];
  question: { id: string; title: string; lines: string[]; yes: string; no: string; offers: string[] } | null;
  request: string | null;
  last_action: LastAction | null;
  batch: { total: number; done: number; failed: number; skipped: number; uncertain: number; rejected?: number } | null;
  revision: number;
}

type BatchCounts = Record<
  "total" | "done" | "passed" | "failed" | "skipped" | "uncertain" | "rejected" | "not_run" | "left_out",
  number
>;

/** See `host/session/src/batches.rs`. */
interface Batch {
  id: string;
  flow: string;
  rows_file: string;
  results: string;
  report_url: string | null;
  dry_run: boolean;
  pid: number;
  is_alive: boolean;
  updated: string;
  counts: BatchCounts;
  running: number[];
  state: "running" | "waiting" | "ended";
  reason?: string | null;
  needs_person?: boolean;
}

interface Shot {
  id: number;
  time: string;
  reason: "demand" | "failure" | "approval" | "handoff";
  outdated: boolean;
}

interface Frame {
  url: string;
  data?: string;
  scale?: number;
  document?: number;
  dropped?: number;
  waiting?: boolean;
  closed?: boolean;
  dialog?: { kind: string; message: string; text: string };
}

interface LastAction {
  time: string;
  tool: string;
  target: string | null;
  outcome: string;
  decision: string | null;
  result: string | null;
  request: string | null;
  cause: string | null;
  failed: boolean;
}

/** A line of either log. See `audit/mod.rs`. */
interface Entry extends Partial<LastAction> {
  id: string;
  time: string;
  pid: number;
  client: string;
  event?: string;
  url?: string;
  origin?: string;
  terms?: string;
  rule?: string;
  kind?: string;
  name?: string | null;
  state?: string;
  holder?: string;
  handoff?: string;
  by?: string;
}

interface Element {
  moveBefore?(node: Node, child: Node | null): void;
}
