// All parameters, a page at a time: the daemon searches, so their number does not weigh on the browser.
import { ask, repeat, savedToken } from "./api.js";
import { fill, make } from "./dom.js";
import { count, UNKNOWN } from "./format.js";
import { STATUSES } from "./summary.js";
import { ParameterTable } from "./table.js";

const PAGE_ROWS = 50;
const REFRESH_MS = 1000;
const TYPING_PAUSE_MS = 120;

/**
 * @param {string} label
 * @param {string} value
 * @param {string} tone
 * @returns {HTMLElement}
 */
function tile(label, value, tone = "") {
  return make("div", { class: `card tile ${tone}` }, make("dt", {}, label), make("dd", {}, value));
}

/** @returns {HTMLElement} */
function welcome() {
  const authorization = savedToken() ? ' -H "Authorization: Bearer $TOKEN"' : "";
  const reading = '{"name": "boiler/temp", "value": 71.2, "sd": 0.5}';
  const address = new URL("api/readings", location.href).href;
  return make(
    "section",
    { class: "card welcome", hidden: "" },
    make("h2", {}, "No readings yet"),
    make("p", {}, "Send a first one, and its estimate appears here."),
    make("pre", {}, "bayesctl push boiler/temp 71.2 --sd 0.5"),
    make("p", {}, "Or over HTTP:"),
    make("pre", {}, `curl${authorization} --json '${reading}' ${address}`),
  );
}

/** @returns {HTMLSelectElement} */
function filterMenu() {
  const statuses = Object.entries(STATUSES).map(([status, { label }]) => new Option(label, status));
  return make(
    "select",
    { "aria-label": "Show" },
    new Option("Every status", ""),
    new Option("Alert firing", "firing"),
    ...statuses,
  );
}

/** @implements {View} */
export class Overview {
  /** @param {URLSearchParams} query */
  constructor(query) {
    document.title = "bayesd";
    /** @type {string[]} the last name of each page before this one */
    this.passed = [];
    /** @type {string | null} */
    this.nextAfter = null;
    /** @type {Stats | undefined} */
    this.stats = undefined;
    this.requested = 0;
    this.signal = AbortSignal.abort();

    this.search = make("input", {
      type: "search",
      placeholder: "Search names",
      "aria-label": "Search names",
      "aria-keyshortcuts": "/",
      maxlength: "255",
      value: query.get("search") ?? "",
    });
    this.filter = filterMenu();
    this.filter.value = query.get("show") ?? "";
    this.previous = make("button", {}, "Previous");
    this.next = make("button", {}, "Next");
    this.pager = make("nav", { class: "pager", "aria-label": "Pages", hidden: "" }, this.previous, this.next);
    this.tiles = make("dl", { class: "tiles" });
    this.table = new ParameterTable();
    this.nothing = make("p", { class: "nothing", hidden: "" }, "No parameter matches.");
    this.welcome = welcome();
    const controls = make("div", { class: "controls", role: "search" }, this.search, this.filter);
    this.listing = make(
      "section",
      { class: "card listing", hidden: "" },
      controls,
      this.table.element,
      this.nothing,
      this.pager,
    );
    this.element = make(
      "div",
      {},
      make("h1", { class: "unseen" }, "Parameters"),
      this.tiles,
      this.listing,
      this.welcome,
    );
    this.listen();
  }

  listen() {
    let typing = 0;
    this.search.oninput = this.filter.onchange = () => {
      const chosen = Object.entries({ search: this.search.value, show: this.filter.value }).filter(
        ([, value]) => value,
      );
      history.replaceState(null, "", chosen.length > 0 ? `?${new URLSearchParams(chosen)}` : "./");
      clearTimeout(typing);
      this.passed = [];
      typing = setTimeout(() => this.turnTo([]), TYPING_PAUSE_MS);
    };
    this.search.onkeydown = (event) => {
      if (event.key === "Enter") this.table.body.querySelector("a")?.click();
    };
    this.previous.onclick = () => this.turnTo(this.passed.slice(0, -1));
    this.next.onclick = () => this.nextAfter && this.turnTo([...this.passed, this.nextAfter]);
  }

  /** @param {string[]} passed */
  turnTo(passed) {
    this.passed = passed;
    this.nextAfter = null;
    this.refresh().catch(console.warn);
    scrollTo(0, 0);
  }

  /** @param {AbortSignal} signal */
  run(signal) {
    this.signal = signal;
    repeat(signal, REFRESH_MS, () => this.refresh());
    repeat(signal, REFRESH_MS / 2, () => this.table.drawSparklines(signal), 2);
  }

  async refresh() {
    const request = ++this.requested;
    const shown = this.filter.value;
    const fields = {
      limit: PAGE_ROWS,
      contains: this.search.value.trim() || undefined,
      ...(shown === "firing" ? { firing: true } : { status: shown || undefined }),
    };
    const alertsLead = this.passed.length === 0 && shown !== "firing" && this.stats?.alerts_firing !== 0;
    const [page, firing] = await Promise.all([
      ask("list", { ...fields, after: this.passed.at(-1) }, this.signal),
      alertsLead ? ask("list", { ...fields, firing: true }, this.signal) : { parameters: [] },
    ]);
    if (request !== this.requested) return;

    this.table.show([...firing.parameters, ...page.parameters]);
    const empty = this.table.rows.size === 0;
    this.nextAfter = page.next;
    this.next.disabled = !page.next;
    this.previous.disabled = this.passed.length === 0;
    this.pager.hidden = this.next.disabled && this.previous.disabled;
    this.nothing.hidden = !empty;
    this.listing.hidden = empty && !fields.contains && !shown && this.passed.length === 0;
    this.welcome.hidden = !this.listing.hidden;
  }

  /** @param {Stats} stats */
  showStats(stats) {
    const before = this.stats ?? stats;
    const seconds = stats.uptime - before.uptime;
    const troubled = Object.entries(STATUSES)
      .filter(([, { tone }]) => tone === "warn" || tone === "bad")
      .reduce((sum, [status]) => sum + (stats.statuses[status] ?? 0), 0);
    this.stats = stats;
    fill(
      this.tiles,
      tile("Parameters", count(stats.parameters)),
      tile("Readings a second", seconds > 0 ? count((stats.accepted - before.accepted) / seconds) : UNKNOWN),
      tile("Alerts firing", count(stats.alerts_firing), stats.alerts_firing > 0 ? "bad" : ""),
      tile("In trouble", count(troubled), troubled > 0 ? "warn" : ""),
      tile("Rejected", count(stats.rejected), stats.rejected > 0 ? "warn" : ""),
    );
  }
}
