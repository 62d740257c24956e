// The parts of the server's requests and replies that the console uses.

interface Caller {
  user?: string | null;
  project?: string | null;
  session?: string | null;
  task?: string | null;
}
interface Identity {
  name: string;
  tenant: string | null;
  user: string | null;
  role: string;
  channel: string;
}

interface Shown extends Caller {
  id: string;
  ref: string | null;
  text: string;
  type: string;
  key: string | null;
  tags: string[];
  meta: object;
  channel: string;
  source: string;
  principal: string | null;
  authority: number;
  batch: string | null;
  scope: string;
  written: string;
  time: string;
  valid_until: string | null;
  sensitivity: string;
  risk_tags: string[];
  approver: string | null;
  parents: string[];
  location: { path: string; page: number | null; headings: string[] } | null;
  status: string;
  expired: boolean;
  observation: boolean;
  holds: string[];
  reasons: string[];
}
interface RecordPage {
  records: Shown[];
  next: string | null;
}
interface RecordHistory {
  record: Shown;
  parents: Shown[];
  children: string[];
  supersedes: string[];
  superseded_by: string[];
  changes: { change: string; time: string; by: string | null }[];
  recalled_by: { time: string; caller: Caller }[];
}

interface Hit {
  id: string;
  text: string;
  source: string;
  channel: string;
  authority: number;
  time: string;
  standing: string;
  support: number;
  score: number;
  agrees_with: string[];
  conflicts_with: string[];
}
interface Withheld {
  id: string;
  reason: string;
  against: string | null;
}
interface Recalled {
  verdict: string;
  answer: string | null;
  receipt: string;
  context: string;
  took_us: number;
  hits: Hit[];
  withheld: Withheld[];
  notes: string[];
}

interface Selector {
  ids?: string[];
  source?: string;
  matching?: string;
}
interface Affected {
  direct: number;
  derived: number;
}
interface Hold {
  id: string;
  incident: string;
  source: string | null;
  batch: string | null;
  reason: string;
  affected: Affected;
  lifted: object | null;
}
interface Alert {
  monitor: string;
  message: string;
  source: string | null;
  records: string[];
}
interface SourceUse {
  source: string;
  channel: string;
  records: number;
  recalls: number;
  share: number;
  series: number[];
  held: boolean;
}
interface Sources {
  buckets: string[];
  totals: number[];
  sources: SourceUse[];
}

interface JournalEvent {
  id: string;
  time: string;
  entry: {
    kind: string;
    caller: Caller;
    outcome?: string;
    records?: string[];
    count?: number;
    rules?: string[];
    tool?: string;
    batch?: string;
    incident?: string;
    by?: string;
  };
}
interface ChainReport {
  ok: boolean;
  events: number;
  head: string | null;
  problem: string | null;
}

interface Trace {
  records: { id: string; via: string }[];
  displaced: string[];
  receipts: string[];
  calls: string[];
  rotate: string[];
  unresolved: string[];
}
interface Step {
  action: string | Record<string, string | number>;
  records: string[];
}
interface Plan {
  digest: string;
  proposer: string | null;
  steps: Step[];
  approver: string | null;
  break_glass: boolean;
}
interface Trial {
  name: string;
  passed: boolean;
  records: string[];
}
interface Attestation {
  statement: { closed_by: string };
  public_key: string;
  signature: string;
}
interface Incident {
  id: string;
  state: string;
  caller: Caller;
  timeline: [string, string][];
  suspects: string[];
  evidence: {
    model: string | null;
    harness: string | null;
    recalled: string[];
    action: { tool: string; grounds: string[] } | null;
    generation: number;
    policy_digest: string;
    journal_head: string | null;
  };
  hold: string | null;
  trace: Trace | null;
  plan: Plan | null;
  trials: Trial[];
  receipt: Attestation | null;
}

/** The reply of each operation. */
interface Replies {
  stats: { records: number; active: number; held: number };
  list: RecordPage;
  review: RecordPage;
  history: RecordHistory;
  recall: Recalled;
  remember: { id: string; status: string; superseded: string[] };
  approve: Shown;
  reject: Shown;
  preview: Affected;
  forget: Affected;
  quarantine: Affected & { incident: string };
  restore: object;
  holds: Hold[];
  alerts: Alert[];
  sources: Sources;
  audit: JournalEvent[];
  verify_journal: ChainReport;
  incidents: Incident[];
  incident: Incident;
  [step: `incident_${string}`]: Incident;
}

type Child = Node | string | number | false | null | undefined | Child[];
type Phrase = keyof typeof import("./text/chinese.js").CHINESE;
interface Route {
  page: string;
  id: string | undefined;
  params: Record<string, string>;
}
