// Numbers for people: no more digits than the uncertainty supports.

export const UNKNOWN = "–";
const FLOAT_DIGITS = 15;

/**
 * @param {number} value
 * @returns {number} the power of ten of its first digit
 */
function magnitude(value) {
  return Number(value.toExponential().split("e")[1]);
}

/**
 * @param {number} value
 * @param {number} place the power of ten of the last digit to keep
 * @returns {string}
 */
function toPlace(value, place) {
  const text = place > 0 ? (Math.round(value / 10 ** place) * 10 ** place).toFixed(0) : value.toFixed(-place);
  return Number(text) === 0 ? text.replace("-", "") : text.replace("-", "−");
}

/**
 * Rounds numbers alike, to the second digit of their uncertainty, and joins them.
 * @param {number[]} values
 * @param {Amount} sd
 * @param {string} separator
 * @returns {string}
 */
function roundAlike(values, sd, separator) {
  const largest = magnitude(Math.max(...values.map(Math.abs)));
  const supported = sd ? magnitude(Number(sd.toPrecision(2))) - 1 : largest - 3;
  const place = Math.max(supported, largest - FLOAT_DIGITS + 1);
  if (largest >= -4 && largest < 21 && place <= 4)
    return values.map((value) => toPlace(value, place)).join(separator);
  const scaled = values.map((value) => toPlace(value / 10 ** largest, place - largest)).join(separator);
  const exponent = [...String(largest)].map((digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[Number(digit)] ?? "⁻").join("");
  return `${values.length > 1 ? `(${scaled})` : scaled} × 10${exponent}`;
}

/**
 * @param {Estimate} estimate
 * @returns {string} such as "71.24 ± 0.13"
 */
export function plusMinus({ value, sd }) {
  if (value === null) return UNKNOWN;
  return sd === null ? `${plain(value)} ± ?` : roundAlike([value, sd], sd, " ± ");
}

/**
 * @param {Estimate} estimate
 * @returns {string} such as "70.99 to 71.49"
 */
export function interval({ lower, upper, sd }) {
  if (lower === null || upper === null) return UNKNOWN;
  const width = upper - lower; /* a heavy tail can make the sd dwarf it */
  return roundAlike([lower, upper], Math.min(sd ?? width, width), " to ");
}

/**
 * @param {Amount | undefined} value
 * @param {number} digits
 * @returns {string}
 */
export function plain(value, digits = 4) {
  if (value === null || value === undefined) return UNKNOWN;
  const rounded = Number(value.toPrecision(digits));
  const extreme =
    rounded !== 0 && (Math.abs(rounded) < 1e-4 || Math.abs(rounded) >= 10 ** Math.max(digits, 7));
  return (extreme ? rounded.toExponential() : String(rounded)).replace(/^-/, "−");
}

/**
 * @param {number} value
 * @returns {string}
 */
export function count(value) {
  return Math.round(value).toLocaleString("en");
}

/**
 * @param {Amount} share
 * @returns {string} never rounded to a certainty
 */
export function percent(share) {
  if (share === null) return UNKNOWN;
  if (share > 0.999) return "> 99.9%";
  return share < 0.001 ? "< 0.1%" : `${(100 * share).toFixed(1)}%`;
}

/**
 * @param {Amount} time in Unix seconds
 * @returns {string}
 */
export function moment(time) {
  return time === null
    ? UNKNOWN
    : new Date(time * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
}

/** @type {[number, Intl.DateTimeFormatOptions][]} the least step in seconds, and what then tells times apart */
const TICK_FORMATS = [
  [360 * 86400, { year: "numeric" }],
  [28 * 86400, { year: "numeric", month: "short" }],
  [86400, { year: "numeric", month: "short", day: "numeric" }],
  [3600, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" }],
  [60, { timeStyle: "short" }],
  [1, { timeStyle: "medium" }],
  [0, { hour: "2-digit", hourCycle: "h23", minute: "2-digit", second: "2-digit", fractionalSecondDigits: 3 }],
];

/**
 * @param {number} time in Unix seconds
 * @param {number} step seconds between ticks
 * @returns {string}
 */
export function timeTick(time, step) {
  return new Date(time * 1000).toLocaleString([], TICK_FORMATS.find(([least]) => step >= least)?.[1]);
}
