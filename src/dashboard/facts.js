// The parts of a parameter's page that are words and numbers.
import { badge, make } from "./dom.js";
import { count, interval, moment, percent, plain, plusMinus, UNKNOWN } from "./format.js";
import { components, headlines, levels, statusBadge, STATUSES } from "./summary.js";

/** @type {Record<string, [string, (value: number) => string]>} */
const FIT_FACTS = {
  n: ["Samples fitted", count],
  excluded: ["Blocks left out", count],
  nll: ["Negative log-likelihood", (nll) => nll.toFixed(2).replace("-", "−")],
  evaluations: ["Evaluations", count],
  seconds: ["Time to fit", (seconds) => `${plain(1000 * seconds, 2)} ms`],
  ess: ["Effective sample size", count],
  rhat: ["R-hat", (rhat) => rhat.toFixed(3)],
  divergences: ["Divergences", count],
};

/**
 * @param {Quantity} quantity
 * @returns {string} its unit after a space, where it has both a unit and a value
 */
function unitAfter({ unit, value }) {
  return unit && value !== null ? ` ${unit}` : "";
}

/**
 * @param {Summary} summary
 * @returns {HTMLElement[]}
 */
export function headlineBlocks(summary) {
  return headlines(summary).map((quantity) =>
    make(
      "div",
      {},
      make("div", { class: "label" }, `${quantity.label || "Estimate"} ± 1 sd`),
      make(
        "div",
        { class: "figure" },
        plusMinus(quantity),
        make("span", { class: "unit" }, unitAfter(quantity)),
      ),
      make("div", { class: "faint" }, `95% interval: ${interval(quantity)}`),
    ),
  );
}

/**
 * @param {Alert} alert
 * @returns {HTMLElement}
 */
function alertLine({ id, above, below, of, current, firing }) {
  const side = above === undefined ? `below ${plain(below, 12)}` : `above ${plain(above, 12)}`;
  const words = ` The probability that ${of ?? "the true value"} is ${side} is ${percent(current)}.`;
  return make(
    "li",
    {},
    firing ? badge("Alert firing", "bad") : badge("Alert quiet", "calm"),
    make("span", {}, make("strong", {}, `${id}.`), words),
  );
}

/**
 * @param {Summary} summary
 * @returns {HTMLElement[]}
 */
export function verdictLines(summary) {
  const adds = summary.status !== "stale"; // that one's message only repeats its meaning
  const detail = adds && summary.message ? [make("span", { class: "detail" }, summary.message)] : [];
  const status = make(
    "li",
    {},
    statusBadge(summary),
    make("span", {}, STATUSES[summary.status].meaning, ...detail),
  );
  return [status, ...(summary.alerts ?? []).map(alertLine)];
}

/**
 * @param {Summary} summary
 * @returns {HTMLElement[]} none where the headlines say it all
 */
export function estimateRows(summary) {
  const all = [...components(summary), ...levels(summary)];
  return (all.length > headlines(summary).length ? all : []).map((quantity) =>
    make(
      "tr",
      {},
      make("th", { scope: "row" }, quantity.label),
      make("td", {}, plusMinus(quantity) + unitAfter(quantity)),
      make("td", {}, interval(quantity)),
    ),
  );
}

/**
 * @param {Summary} summary
 * @returns {HTMLElement[]}
 */
export function diagnosticRows({ n, time, coverage, noise_var: noise, drift, unit, fit }) {
  const suffix = unit ? ` ${unit}` : "";
  const facts = [
    ["Readings", count(n)],
    ["Latest reading", moment(n > 0 ? time : null)],
    ["Lately inside the 95% prediction", coverage === null ? UNKNOWN : `${Math.round(100 * coverage)}%`],
  ];
  if (typeof noise === "number") facts.push(["Noise of a reading (sd)", plain(Math.sqrt(noise), 3) + suffix]);
  if (typeof drift === "number")
    facts.push(["Drift over a second (sd)", plain(Math.sqrt(drift), 3) + suffix]);
  if (fit) facts.push(["Method", String(fit.method)]);
  for (const [key, [label, format]] of Object.entries(FIT_FACTS)) {
    const value = fit?.[key];
    if (typeof value === "number") facts.push([label, format(value)]);
  }
  return facts.map(([name, value]) =>
    make("tr", {}, make("th", { scope: "row" }, name), make("td", {}, value)),
  );
}

/**
 * @param {Summary} summary
 * @returns {HTMLElement[]}
 */
export function specChips({ model, spec }) {
  const options = Object.entries(spec).filter(([key]) => !["model", "unit", "alerts"].includes(key));
  const words = options.map(
    ([key, value]) => `${key} ${typeof value === "string" ? value : JSON.stringify(value)}`,
  );
  return [model, ...words].map((text) => make("li", {}, text));
}
