// The charts of one parameter, and the requests that feed them.
import { ask, Refusal } from "./api.js";
import { Chart } from "./chart.js";
import { density } from "./density.js";
import { fill, make } from "./dom.js";
import { components, periodsName, posteriorBand, tracedName } from "./summary.js";

const MOST_DRAWS = 10000;
const MOST_DRAWN_NUMBERS = 60000;
const EARLIEST_LIKELY_TIME_S = 1e9; // a curve that starts between then and now runs over Unix time

/**
 * @param {Summary} summary
 * @returns {number[]} the alert limits that apply to a scalar estimate
 */
function alertLimits({ alerts = [], labels }) {
  return labels ? [] : alerts.flatMap((alert) => alert.above ?? alert.below ?? []);
}

/**
 * @param {unknown} error
 * @returns {error is Refusal} the model has no such figure, or no posterior yet
 */
function hasNothingToShow(error) {
  return error instanceof Refusal && [400, 409].includes(error.status);
}

export class Figures {
  constructor() {
    /** @type {Trace} */
    this.trace = { time: [], x: [], value: [], mean: [], var: [] };
    /** @type {Amount[][]} */
    this.draws = [];
    /** @type {Quantity[]} as of the draws */
    this.drawn = [];
    this.component = make("select", { "aria-label": "Component", hidden: "" });
    this.component.onchange = () => this.showDensity();

    const band = "95% band";
    this.course = new Chart({
      title: "Readings and estimate",
      scale: "time",
      key: {},
    });
    this.curve = new Chart({
      title: "Fitted curve",
      scale: "linear",
      key: { dots: "recent reading", line: "fit", band },
    });
    this.returns = new Chart({
      title: "Return levels",
      scale: "log",
      key: { dots: "observed", line: "level", band },
    });
    this.qq = new Chart({
      title: "Q-Q plot",
      scale: "linear",
      xLabel: "Model quantile",
      key: { dots: "observed", line: "perfect fit" },
    });
    this.density = new Chart(
      {
        title: "Posterior density",
        scale: "linear",
        area: true,
        key: { line: "smoothed from draws", band: "95% interval" },
      },
      this.component,
    );
    this.course.element.classList.add("wide");
    this.curve.element.classList.add("wide");
    this.charts = [this.curve, this.course, this.returns, this.qq, this.density];
  }

  /**
   * @param {Summary} summary
   * @param {AbortSignal} signal
   */
  async refreshCourse(summary, signal) {
    this.trace = await ask("history", { name: summary.name }, signal);
    const { time, value } = this.trace;
    if (time.length === 0) return this.course.explain("Readings appear here as they arrive.");
    // Readings that came in one batch, without times, would stand in a single column.
    const timed = new Set(time).size > Math.max(time.length / 4, 1);
    const x = timed ? time : time.map((_, index) => index + 1);
    this.course.show(
      { line: { ...posteriorBand(this.trace), x }, dots: { x, y: value }, limits: alertLimits(summary) },
      {
        scale: timed ? "time" : "linear",
        xLabel: timed ? undefined : "Recent readings, in order",
        key: { dots: "reading", line: `estimate of ${tracedName(summary)}`, band: "95% band (± 1.96 sd)" },
      },
    );
  }

  /**
   * @param {Summary} summary
   * @param {AbortSignal} signal
   */
  async refreshPosterior(summary, signal) {
    await Promise.all([this.refreshPlots(summary, signal), this.refreshDensity(summary, signal)]);
  }

  /**
   * @param {Summary} summary
   * @param {AbortSignal} signal
   */
  async refreshPlots(summary, signal) {
    /** @type {Plots} */
    const plots = await ask("plot", { name: summary.name }, signal).catch((error) => {
      if (hasNothingToShow(error)) return {};
      throw error;
    });
    const { curve, return_curve: returns, observed, qq } = plots;
    this.curve.element.hidden = !curve;
    this.returns.element.hidden = !returns;
    this.qq.element.hidden = !qq;
    if (curve) {
      const timed = curve.x[0] >= EARLIEST_LIKELY_TIME_S && curve.x[0] <= Date.now() / 1000;
      const figure = { line: { ...curve, y: curve.mean }, dots: { x: this.trace.x, y: this.trace.value } };
      this.curve.show(figure, { scale: timed ? "time" : "linear" });
    }
    if (returns) {
      const dots = observed && { x: observed.period, y: observed.value };
      const line = { ...returns, x: returns.period, y: returns.value };
      this.returns.show({ line, dots }, { xLabel: `Return period, in ${periodsName(summary)}` });
    }
    if (qq) this.qq.show({ line: { x: qq.model, y: qq.model }, dots: { x: qq.model, y: qq.observed } });
  }

  /**
   * @param {Summary} summary
   * @param {AbortSignal} signal
   */
  async refreshDensity(summary, signal) {
    const drawn = components(summary);
    const count = Math.min(MOST_DRAWS, Math.floor(MOST_DRAWN_NUMBERS / drawn.length));
    try {
      // With one seed the curve moves only when the posterior does.
      const { draws } = await ask("draws", { name: summary.name, count, seed: 1 }, signal);
      this.draws = draws.map((row) => [row].flat());
    } catch (error) {
      if (!hasNothingToShow(error)) throw error;
      this.component.hidden = true;
      return this.density.explain(`No density yet: ${error.message}.`);
    }
    this.drawn = drawn;
    fill(this.component, ...drawn.map(({ label }) => make("option", {}, label)));
    this.component.hidden = drawn.length < 2;
    this.showDensity();
  }

  showDensity() {
    const index = Math.max(this.component.selectedIndex, 0);
    const { lower, upper, label, unit } = this.drawn[index];
    const { x, y } = density(this.draws.map((row) => row[index]));
    const inside = x.map((at) => lower !== null && upper !== null && at >= lower && at <= upper);
    const line = {
      x,
      y,
      upper: y.map((height, at) => (inside[at] ? height : null)),
      lower: inside.map((within) => (within ? 0 : null)),
    };
    this.density.show({ line }, { xLabel: [label || "True value", unit].filter(Boolean).join(", ") });
  }
}
