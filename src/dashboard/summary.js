// What a summary says, in the page's terms.
import { badge } from "./dom.js";
import { plain } from "./format.js";

/** @type {Record<string, {label: string, tone: string, meaning: string}>} */
export const STATUSES = {
  ok: {
    label: "OK",
    tone: "good",
    meaning: "Up to date, and the checks find nothing wrong.",
  },
  warming: {
    label: "Warming up",
    tone: "calm",
    meaning: "More readings are needed to say how sure the estimate is.",
  },
  stale: {
    label: "Stale",
    tone: "warn",
    meaning: "Readings have stopped, so the estimate may be out of date.",
  },
  misfit: {
    label: "Misfit",
    tone: "warn",
    meaning: "Recent readings contradict the model, so do not trust the interval.",
  },
  no_optimum: { label: "No optimum", tone: "bad", meaning: "No values of this model fit the readings best." },
  unconverged: { label: "Unconverged", tone: "bad", meaning: "The fit stopped before it reached an answer." },
  nonregular: {
    label: "Nonregular",
    tone: "warn",
    meaning: "There is a best fit, but no valid uncertainty for it.",
  },
  normal_limit: {
    label: "Normal limit",
    tone: "calm",
    meaning: "The readings show no heavy tails, so a normal fit stands in.",
  },
};

/** The components of a vector model that are in the readings' unit. */
const IN_UNIT = ["loc", "scale", "median"];

/**
 * @param {Summary} summary
 * @returns {HTMLElement}
 */
export function statusBadge({ status }) {
  return badge(STATUSES[status].label, STATUSES[status].tone);
}

/**
 * @param {Summary} summary
 * @returns {Quantity[]} one for a scalar model, whose label is empty
 */
export function components(summary) {
  const [means, variances, lowers, uppers] = [summary.mean, summary.var, summary.lower, summary.upper].map(
    (each) => [each].flat(),
  );
  return means.map((value, index) => {
    const label = summary.labels?.[index] ?? "";
    const variance = variances[index] ?? null;
    return {
      label,
      unit: !label || IN_UNIT.includes(label) ? (summary.unit ?? "") : "",
      value,
      sd: variance === null ? null : Math.sqrt(variance),
      lower: lowers[index] ?? null,
      upper: uppers[index] ?? null,
    };
  });
}

/**
 * @param {Summary} summary
 * @returns {string} what its history is the posterior mean of
 */
export function tracedName({ labels }) {
  return labels
    ? (labels.find((label) => IN_UNIT.includes(label)) ?? "the curve at the reading")
    : "the true value";
}

/**
 * @param {Summary} summary
 * @returns {string} what return periods are counted in, in the singular
 */
export function periodName({ period_unit: unit }) {
  return typeof unit === "string" && !unit.includes(" ") ? unit : "period";
}

/**
 * @param {Summary} summary
 * @returns {string} the same in the plural, and in full
 */
export function periodsName(summary) {
  const { period_unit: unit } = summary;
  if (periodName(summary) === unit) return `${unit}s`;
  return `periods of ${typeof unit === "number" ? `${plain(unit, 9)} s` : unit}`;
}

/**
 * @param {Summary} summary
 * @returns {Quantity[]} its return levels, then its quantiles
 */
export function levels(summary) {
  const unit = summary.unit ?? "";
  return [
    ...(summary.return_levels ?? []).map((level) => ({
      ...level,
      unit,
      label: `${plain(level.period, 6)}-${periodName(summary)} level`,
    })),
    ...(summary.quantiles ?? []).map((level) => ({
      ...level,
      unit,
      label: `${plain(100 * level.p, 8)}% quantile`,
    })),
  ];
}

/**
 * @param {Summary} summary
 * @returns {Quantity[]} the few numbers that it is kept for
 */
export function headlines(summary) {
  const derived = levels(summary);
  return derived.length > 0 ? derived.slice(-2) : components(summary).slice(0, 3);
}

/**
 * @param {Trace} trace
 * @returns {Figure["line"]} the mean within 1.96 standard deviations
 */
export function posteriorBand(trace) {
  /** @type {(sds: number) => Amount[]} */
  const edge = (sds) =>
    trace.mean.map((mean, index) => {
      const variance = trace.var[index];
      return mean === null || variance === null ? null : mean + sds * Math.sqrt(variance);
    });
  return { x: trace.time, y: trace.mean, lower: edge(-1.96), upper: edge(1.96) };
}

/**
 * A young posterior's band is so wide that it would flatten the rest, so only its later half counts.
 * @param {Figure["line"]} line
 * @returns {number[]} the values that a chart of it must have room for
 */
export function worthShowing({ y, lower = [], upper = [] }) {
  const half = Math.floor(y.length / 2);
  return [...y, ...lower.slice(half), ...upper.slice(half)].filter((value) => value !== null);
}
