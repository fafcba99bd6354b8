// The overview's table. Rows stay in place between refreshes, so the keyboard's focus does too.
import { ask } from "./api.js";
import { badge, fill, make } from "./dom.js";
import { count, plusMinus } from "./format.js";
import { sparkline } from "./sparkline.js";
import { headlines, statusBadge } from "./summary.js";

const REDRAWN_AT_ONCE = 12;
const COLUMNS = {
  name: "Name",
  estimate: "Estimate ± 1 sd",
  spark: "Recent",
  n: "Readings",
  state: "Status",
};

/**
 * @param {Quantity} quantity
 * @returns {HTMLElement}
 */
function estimateLine(quantity) {
  const unit = quantity.unit && quantity.value !== null ? `\u00a0${quantity.unit}` : "";
  const label = quantity.label ? [make("small", {}, `${quantity.label} `)] : [];
  return make("div", {}, ...label, plusMinus(quantity), make("span", { class: "faint" }, unit));
}

class Row {
  /** @param {string} name */
  constructor(name) {
    this.name = name;
    this.n = 0;
    this.drawn = { n: -1, at: 0 };
    this.model = make("small");
    this.estimate = make("td", { class: "estimate" });
    this.spark = make("td", { class: "spark" });
    this.readings = make("td", { class: "n" });
    this.state = make("td", { class: "state" });
    const link = make("a", { href: `?name=${encodeURIComponent(name)}` }, name);
    const title = make("th", { scope: "row", class: "name" }, link, this.model);
    this.element = make("tr", {}, title, this.estimate, this.spark, this.readings, this.state);
  }

  /** @param {Summary} summary */
  show(summary) {
    const firing = (summary.alerts ?? []).filter((alert) => alert.firing);
    const alerts = firing.map((alert) => badge(`Alert: ${alert.id}`, "bad"));
    this.n = summary.n;
    this.element.classList.toggle("firing", firing.length > 0);
    fill(this.model, summary.model);
    fill(this.estimate, ...headlines(summary).map(estimateLine));
    fill(this.readings, count(summary.n));
    fill(
      this.state,
      ...alerts,
      ...(firing.length > 0 && summary.status === "ok" ? [] : [statusBadge(summary)]),
    );
  }

  /** @param {AbortSignal} signal */
  async draw(signal) {
    const n = this.n;
    fill(this.spark, sparkline(await ask("history", { name: this.name }, signal)));
    this.drawn = { n, at: performance.now() };
  }
}

export class ParameterTable {
  constructor() {
    /** @type {Map<string, Row>} */
    this.rows = new Map();
    this.body = make("tbody");
    const titles = Object.entries(COLUMNS).map(([kind, title]) =>
      make("th", { scope: "col", class: kind }, title),
    );
    this.element = make(
      "table",
      { class: "parameters" },
      make("thead", {}, make("tr", {}, ...titles)),
      this.body,
    );
  }

  /** @param {Summary[]} summaries of two with one name, the first gives the place */
  show(summaries) {
    const old = this.rows;
    this.rows = new Map();
    for (const summary of summaries) {
      const row = this.rows.get(summary.name) ?? old.get(summary.name) ?? new Row(summary.name);
      row.show(summary);
      this.rows.set(summary.name, row);
    }
    for (const [name, row] of old) if (!this.rows.has(name)) row.element.remove();
    [...this.rows.values()].forEach(({ element }, index) => {
      if (this.body.children[index] !== element)
        this.body.insertBefore(element, this.body.children[index] ?? null);
    });
    this.element.hidden = this.rows.size === 0;
  }

  /**
   * Draws every missing sparkline, and the few that have been out of date the longest.
   * @param {AbortSignal} signal
   */
  async drawSparklines(signal) {
    const due = [...this.rows.values()]
      .filter((row) => row.n !== row.drawn.n)
      .sort((a, b) => a.drawn.at - b.drawn.at);
    for (const row of due.filter((each, index) => index < REDRAWN_AT_ONCE || each.drawn.at === 0))
      await row.draw(signal);
  }
}
