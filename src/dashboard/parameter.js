// One parameter's page.
import { ask, follow, Refusal, repeat } from "./api.js";
import { card, fill, make } from "./dom.js";
import { diagnosticRows, estimateRows, headlineBlocks, specChips, verdictLines } from "./facts.js";
import { Figures } from "./figures.js";

const RECONNECT_MS = 1000;
const RECHECK_MS = 3000;
const COURSE_MS = 200;
const POSTERIOR_MS = 1500;

/** @implements {View} */
export class ParameterPage {
  /** @param {string} name */
  constructor(name) {
    document.title = `${name} · bayesd`;
    this.name = name;
    /** @type {Summary | undefined} */
    this.summary = undefined;
    this.figures = new Figures();
    this.spec = make("ul", { class: "spec", "aria-label": "Spec" });
    this.headlines = make("div", { class: "headlines" });
    this.verdicts = make("ul", { class: "verdicts" });
    this.estimates = make("tbody");
    this.diagnostics = make("tbody");

    const titles = ["Quantity", "Estimate ± 1 sd", "95% interval"].map((title) =>
      make("th", { scope: "col" }, title),
    );
    this.estimatesCard = card(
      "Estimates",
      make("table", {}, make("thead", {}, make("tr", {}, ...titles)), this.estimates),
    );
    this.estimatesCard.classList.add("roomy");
    this.cards = make(
      "div",
      { class: "cards", hidden: "" },
      make("section", { class: "card wide hero" }, this.headlines, this.verdicts),
      ...this.figures.charts.map((chart) => chart.element),
      this.estimatesCard,
      card("Diagnostics", make("table", {}, this.diagnostics)),
    );
    this.missing = make("p", { class: "card nothing", hidden: "" });
    const back = make("a", { class: "back", href: "./" }, "← All parameters");
    const heading = make("div", { class: "heading" }, make("h1", {}, name), this.spec);
    this.element = make("div", {}, back, heading, this.cards, this.missing);
  }

  /** @param {AbortSignal} signal */
  run(signal) {
    const { name, figures } = this;
    repeat(signal, RECONNECT_MS, () => follow(name, signal, (summary) => this.show(summary)), 0);
    // The stream is silent about a deletion, and about a band that widens with time alone.
    this.recheck(signal)
      .catch(console.warn)
      .then(() => {
        repeat(signal, RECHECK_MS, () => this.recheck(signal));
        repeat(
          signal,
          COURSE_MS,
          this.onChange((summary) => figures.refreshCourse(summary, signal)),
        );
        repeat(
          signal,
          POSTERIOR_MS,
          this.onChange((summary) => figures.refreshPosterior(summary, signal)),
        );
      });
  }

  /**
   * @param {(summary: Summary) => Promise<void>} refresh
   * @returns {() => Promise<void>} a step that refreshes unless the summary is as it was last time
   */
  onChange(refresh) {
    let refreshedFor = "";
    return async () => {
      const state = JSON.stringify(this.summary);
      if (!this.summary || state === refreshedFor) return;
      await refresh(this.summary);
      refreshedFor = state;
    };
  }

  /** @param {AbortSignal} signal */
  async recheck(signal) {
    const before = this.summary;
    try {
      const summary = await ask("get", { name: this.name }, signal);
      if (this.summary === before) this.show(summary);
    } catch (error) {
      if (!(error instanceof Refusal) || error.status >= 500) throw error;
      this.summary = undefined;
      this.cards.hidden = true;
      this.missing.hidden = false;
      fill(this.spec);
      fill(
        this.missing,
        error.status === 404
          ? "No parameter has this name. It appears here with its first reading."
          : error.message,
      );
    }
  }

  /** @param {Summary} summary */
  show(summary) {
    this.summary = summary;
    fill(this.spec, ...specChips(summary));
    fill(this.headlines, ...headlineBlocks(summary));
    fill(this.verdicts, ...verdictLines(summary));
    fill(this.estimates, ...estimateRows(summary));
    fill(this.diagnostics, ...diagnosticRows(summary));
    this.estimatesCard.hidden = !this.estimates.hasChildNodes();
    this.cards.hidden = false;
    this.missing.hidden = true;
  }

  dispose() {
    for (const chart of this.figures.charts) chart.dispose();
  }
}
