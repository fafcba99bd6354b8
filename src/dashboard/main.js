// Shows the view that the address names, and whether the daemon answers.
import { ask, Refusal, repeat } from "./api.js";
import { fill } from "./dom.js";
import { login } from "./login.js";
import { Overview } from "./overview.js";
import { ParameterPage } from "./parameter.js";

const PULSE_MS = 1000;
const PATIENCE_MS = 8000;

const [stage, connection, notice, version] = ["view", "connection", "notice", "version"].map(
  (id) => /** @type {HTMLElement} */ (document.getElementById(id)),
);

/** @type {View | undefined} */
let view;
let running = new AbortController();
let locked = false;

/**
 * @param {string} state
 * @param {string} warning
 */
function report(state, warning = "") {
  document.body.dataset.connection = state;
  fill(connection, state);
  fill(notice, warning);
  notice.hidden = !warning;
}

/** @param {AbortSignal} signal */
async function pulse(signal) {
  try {
    const stats = await ask("stats", {}, AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)]));
    const failing = stats.storage === "failing";
    report("Live", failing ? "The daemon cannot write to its disk, and refuses changes until it can." : "");
    fill(version, stats.version);
    view?.showStats?.(stats);
  } catch (error) {
    if (signal.aborted) return;
    if (!(error instanceof Refusal && error.status === 401))
      return report("Disconnected", "The daemon does not answer, so these numbers may be old. Trying again…");
    report("Locked");
    locked = true;
    present(login(route));
  }
}

/** A hidden tab asks for nothing: it would use up one of the few connections that a browser allows. */
function resume() {
  running.abort();
  if (document.hidden) return;
  running = new AbortController();
  const { signal } = running;
  view?.run(signal);
  if (!locked) repeat(signal, PULSE_MS, () => pulse(signal), 0);
}

/** @param {View} next */
function present(next) {
  view?.dispose?.();
  view = next;
  stage.replaceChildren(next.element);
  resume();
}

function route() {
  const query = new URLSearchParams(location.search);
  const name = query.get("name");
  locked = false;
  present(name ? new ParameterPage(name) : new Overview(query));
}

document.addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  history.pushState(null, "", link.href);
  route();
  stage.focus();
  scrollTo(0, 0);
});
document.addEventListener("keydown", (event) => {
  const search = stage.querySelector("input[type=search]");
  if (event.key !== "/" || !(search instanceof HTMLElement) || event.target === search) return;
  event.preventDefault();
  search.focus();
});
document.addEventListener("visibilitychange", resume);
addEventListener("popstate", route);
route();
