// Draws a Figure with uPlot, in a card.
import { fill, make } from "./dom.js";
import { moment, plain, timeTick } from "./format.js";
import { worthShowing } from "./summary.js";

const DARK = matchMedia("(prefers-color-scheme: dark)");
const FONT = `12px ${getComputedStyle(document.body).fontFamily}`;
const [LINE, UPPER, LOWER, DOTS] = [2, 3, 4, 1]; // uPlot's series; the dots lie under the rest

/**
 * @typedef {object} ChartStyle
 * @property {string} title
 * @property {{line?: string, band?: string, dots?: string}} key what each is; one without a name has no key
 * @property {"time" | "linear" | "log"} scale of x
 * @property {string} [xLabel]
 * @property {boolean} [area] the line is a density: it rises from zero, and its values are not shown
 */

/**
 * @param {string} name
 * @returns {() => string}
 */
function colour(name) {
  return () => getComputedStyle(document.body).getPropertyValue(`--${name}`);
}

/**
 * @param {Figure} figure
 * @returns {uPlot.AlignedData} the line and the dots on one ascending x
 */
function align({ line, dots = { x: [], y: [] } }) {
  const shared = dots.x === line.x;
  /** @type {(Amount | undefined)[][]} */
  const rows = [
    ...line.x.map((x, at) => [
      x,
      shared ? dots.y[at] : undefined,
      line.y[at],
      line.upper?.[at],
      line.lower?.[at],
    ]),
    ...(shared ? [] : dots.x.map((x, at) => [x, dots.y[at]])),
  ];
  const placed = rows.filter(([x]) => x !== null).sort(([a], [b]) => Number(a) - Number(b));
  return [
    placed.map(([x]) => Number(x)),
    ...[DOTS, LINE, UPPER, LOWER].map((series) => placed.map((row) => row[series])),
  ];
}

/**
 * @param {number} low
 * @param {number} high
 * @param {number} margin as a share of the span
 * @returns {[number, number]} wide enough for ticks that differ
 */
function padded(low, high, margin) {
  if (!(Number.isFinite(low) && Number.isFinite(high))) return [0, 1];
  const size = Math.max(Math.abs(low), Math.abs(high));
  const pad = high > low ? Math.max(margin * (high - low), 1e-12 * size) : 0.05 * size || 1;
  return [low - pad, high + pad];
}

/** @type {uPlot.Axis.DynamicValues} */
const tickLabels = (_plot, ticks) => ticks.map((tick) => (tick === null ? "" : plain(tick, 14)));

/** @type {uPlot.Axis.Space} pixels; the labels within a few hours, and those of years, are short */
const timeTickSpace = (_plot, _axis, from, to) =>
  to - from < 3 * 3600 || to - from > 10 * 365 * 86400 ? 85 : 110;

/** @type {uPlot.Axis.DynamicValues} */
const timeLabels = (_plot, ticks, _axis, _space, step) => ticks.map((tick) => timeTick(tick, step));

/**
 * @param {Partial<uPlot.Axis>} particular
 * @returns {uPlot.Axis}
 */
function axis(particular) {
  const grid = { stroke: colour("grid"), width: 1 };
  return {
    stroke: colour("faint"),
    font: FONT,
    labelFont: FONT,
    labelSize: 18,
    grid,
    ticks: { show: false },
    ...particular,
  };
}

/**
 * @param {ChartStyle} style
 * @returns {uPlot.Axis[]}
 */
function axes({ scale, xLabel, area }) {
  /** @type {uPlot.Axis.Size} */
  const fitLabels = (_plot, labels) => 16 + 7 * Math.max(2, ...(labels ?? []).map((label) => label.length));
  const along =
    scale === "time"
      ? { size: 28, space: timeTickSpace, values: timeLabels }
      : { size: 28, space: scale === "log" ? 30 : 80, values: tickLabels };
  return [
    axis({ ...along, label: xLabel }),
    axis({ show: !area, size: fitLabels, space: 40, values: tickLabels }),
  ];
}

/** @returns {uPlot.Series[]} */
function marks() {
  const edge = { stroke: "transparent", points: { show: false } };
  const dots = { show: true, space: 0, size: 5, width: 0, fill: colour("dot") };
  return [
    {},
    { paths: () => null, points: dots },
    { stroke: colour("accent"), width: 2, points: { show: false } },
    edge,
    edge,
  ];
}

export class Chart {
  /**
   * @param {ChartStyle} style
   * @param {...Node} controls
   */
  constructor(style, ...controls) {
    this.style = style;
    /** @type {Figure} */
    this.figure = { line: { x: [], y: [] } };
    /** @type {uPlot | undefined} */
    this.plot = undefined;
    this.area = make("div", { class: "plot", role: "img", "aria-label": style.title });
    this.readout = make("span", { class: "readout" });
    this.excuse = make("p", { class: "excuse", hidden: "" });
    const heading = make("header", {}, make("h2", {}, style.title), ...controls, this.readout);
    this.keys = make("footer");
    this.element = make(
      "section",
      { class: "card chart", hidden: "" },
      heading,
      this.area,
      this.excuse,
      this.keys,
    );

    this.redraw = () => this.plot?.redraw(false);
    DARK.addEventListener("change", this.redraw);
    this.resizing = new ResizeObserver(() => this.area.clientWidth > 0 && this.plot?.setSize(this.size()));
    this.resizing.observe(this.area);
  }

  /** @returns {{width: number, height: number}} */
  size() {
    return { width: this.area.clientWidth, height: this.area.clientHeight };
  }

  /**
   * @param {Figure} figure
   * @param {Partial<ChartStyle>} restyle
   */
  show(figure, restyle = {}) {
    const style = { ...this.style, ...restyle };
    if (style.scale !== this.style.scale || style.xLabel !== this.style.xLabel) this.clear();
    this.style = style;
    this.figure = figure;
    const data = align(figure);
    if (data[0].length === 0) return this.explain("Nothing to draw yet.");
    this.element.hidden = this.area.hidden = false;
    this.excuse.hidden = true;
    const keys = Object.entries({ ...style.key, ...(figure.limits?.length ? { limit: "alert limit" } : {}) });
    fill(this.keys, ...keys.map(([mark, name]) => make("span", { class: `key ${mark}` }, name)));
    if (this.plot) this.plot.setData(data);
    else this.plot = new uPlot(this.options(), data, this.area);
  }

  /** @param {string} reason why there is no figure */
  explain(reason) {
    this.clear();
    fill(this.excuse, reason);
    fill(this.keys);
    this.element.hidden = this.excuse.hidden = false;
    this.area.hidden = true;
  }

  /** @returns {uPlot.Options} */
  options() {
    const { scale } = this.style;
    /** @type {uPlot.Range.Function} */
    const xRange = (_plot, low, high) =>
      scale === "log" ? [10 ** Math.floor(Math.log10(low)), high] : padded(low, high, 0.01);
    return {
      ...this.size(),
      padding: [8, 16, 0, this.style.area ? 16 : 0],
      pxAlign: false,
      legend: { show: false },
      cursor: { y: false, points: { show: false }, drag: { x: false, y: false } },
      scales: {
        x: { time: scale === "time", distr: scale === "log" ? 3 : 1, range: xRange },
        y: { range: () => this.yRange() },
      },
      axes: axes(this.style),
      series: marks(),
      bands: [{ series: [UPPER, LOWER], fill: colour("band") }],
      hooks: { draw: [(plot) => this.drawLimits(plot)], setCursor: [(plot) => this.readOut(plot)] },
    };
  }

  /** @returns {[number, number]} with room for the limits that lie near */
  yRange() {
    const { line, dots, limits = [] } = this.figure;
    const values = [...worthShowing(line), ...(dots?.y ?? []).filter((value) => value !== null)];
    const [low, high] = [Math.min(...values), Math.max(...values)];
    if (this.style.area) return [0, 1.08 * high];
    const near = limits.filter((limit) => limit > 2 * low - high && limit < 2 * high - low);
    return padded(Math.min(low, ...near), Math.max(high, ...near), 0.06);
  }

  /** @param {uPlot} plot */
  drawLimits(plot) {
    const { ctx: canvas, bbox: box } = plot;
    canvas.save();
    canvas.strokeStyle = colour("bad")();
    canvas.lineWidth = uPlot.pxRatio;
    canvas.setLineDash([6 * uPlot.pxRatio, 4 * uPlot.pxRatio]);
    canvas.beginPath();
    for (const y of (this.figure.limits ?? []).map((limit) => plot.valToPos(limit, "y", true))) {
      if (y < box.top || y > box.top + box.height) continue;
      canvas.moveTo(box.left, y);
      canvas.lineTo(box.left + box.width, y);
    }
    canvas.stroke();
    canvas.restore();
  }

  /** @param {uPlot} plot */
  readOut({ cursor: { idx: index }, data }) {
    if (index === null || index === undefined || index >= data[0].length) return fill(this.readout);
    const { scale, key, area } = this.style;
    const parts = [scale === "time" ? moment(data[0][index]) : plain(data[0][index], 6)];
    if (typeof data[DOTS][index] === "number") parts.push(`${key.dots} ${plain(data[DOTS][index], 6)}`);
    if (typeof data[LINE][index] === "number" && !area)
      parts.push(`${key.line} ${plain(data[LINE][index], 6)}`);
    fill(this.readout, parts.join(" · "));
  }

  clear() {
    this.plot?.destroy();
    this.plot = undefined;
  }

  dispose() {
    this.clear();
    this.resizing.disconnect();
    DARK.removeEventListener("change", this.redraw);
  }
}
