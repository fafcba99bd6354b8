// The daemon's replies, as far as the page reads them.

/** null is a number that is unknown or infinite. */
type Amount = number | null;

interface Estimate {
  value: Amount;
  sd: Amount;
  lower: Amount;
  upper: Amount;
}

/** An estimate as the page shows it. */
interface Quantity extends Estimate {
  label: string;
  unit: string;
}

interface Alert {
  id: string;
  above?: number;
  below?: number;
  of?: string;
  current: Amount;
  firing: boolean;
}

interface Summary {
  name: string;
  model: string;
  spec: Record<string, unknown>;
  status: string;
  message?: string;
  unit?: string;
  n: number;
  time: Amount;
  labels?: string[];
  mean: Amount | Amount[];
  var: Amount | Amount[];
  lower: Amount | Amount[];
  upper: Amount | Amount[];
  coverage: Amount;
  noise_var?: Amount;
  drift?: Amount;
  fit?: Record<string, Amount | string>;
  return_levels?: (Estimate & { period: number })[];
  quantiles?: (Estimate & { p: number })[];
  period_unit?: string | number;
  alerts?: Alert[];
}

interface Stats {
  version: string;
  parameters: number;
  accepted: number;
  rejected: number;
  alerts_firing: number;
  statuses: Record<string, number>;
  storage: string;
  uptime: number;
}

interface Trace {
  time: number[];
  x: Amount[];
  value: Amount[];
  mean: Amount[];
  var: Amount[];
}

interface Plots {
  curve?: { x: number[]; mean: Amount[]; lower: Amount[]; upper: Amount[] };
  return_curve?: { period: number[]; value: Amount[]; lower: Amount[]; upper: Amount[] };
  observed?: { period: number[]; value: number[] };
  qq?: { model: Amount[]; observed: number[] };
}

interface Replies {
  stats: Stats;
  get: Summary;
  list: { parameters: Summary[]; next: string | null };
  history: Trace;
  plot: Plots;
  draws: { draws: Amount[] | Amount[][] };
}

/** One page. run() keeps it live until the signal, and may be called again afterwards. */
interface View {
  element: HTMLElement;
  run(signal: AbortSignal): void;
  showStats?(stats: Stats): void;
  dispose?(): void;
}

/** What a chart draws: a line within a band, and dots. The columns of each are equally long. */
interface Figure {
  line: { x: Amount[]; y: Amount[]; lower?: Amount[]; upper?: Amount[] };
  dots?: { x: Amount[]; y: Amount[] };
  limits?: number[];
}
