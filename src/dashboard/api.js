// Talks to the daemon. Addresses are relative, so the page works under a proxy's path too.

const TOKEN_KEY = "bayesd-token";

/** The daemon answered, and said no. */
export class Refusal extends Error {
  /**
   * @param {string} message
   * @param {number} status
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** @returns {string | null} */
export function savedToken() {
  return sessionStorage.getItem(TOKEN_KEY);
}

/** @param {string} token */
export function saveToken(token) {
  sessionStorage.setItem(TOKEN_KEY, token);
}

/** @returns {Record<string, string>} */
function credentials() {
  const token = savedToken();
  return token ? { Authorization: `Bearer ${token}` } : {};
}

/**
 * @template {keyof Replies} Op
 * @param {Op} op
 * @param {object} fields
 * @param {AbortSignal} signal
 * @returns {Promise<Replies[Op]>}
 */
export async function ask(op, fields, signal) {
  const response = await fetch("api", {
    method: "POST",
    headers: { "Content-Type": "application/json", ...credentials() },
    body: JSON.stringify({ op, ...fields }),
    signal,
  });
  const reply = await response.json();
  if (!reply.ok) throw new Refusal(reply.error, response.status);
  return reply;
}

/**
 * Passes on a parameter's summaries until the stream ends. EventSource could not send the token.
 * @param {string} name
 * @param {AbortSignal} signal
 * @param {(summary: Summary) => void} receive
 */
export async function follow(name, signal, receive) {
  const response = await fetch(`api/stream?name=${encodeURIComponent(name)}`, {
    headers: credentials(),
    signal,
  });
  if (!response.ok || !response.body) return;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = (unfinished + part.value).split("\n");
    unfinished = lines.pop() ?? "";
    const newest = lines.findLast((line) => line.startsWith("data: "));
    if (newest) receive(JSON.parse(newest.slice("data: ".length)));
  }
}

/**
 * Runs a step again and again until the signal, through failures: the page's header reports those.
 * @param {AbortSignal} signal
 * @param {number} pauseMs
 * @param {() => Promise<void>} step
 * @param {number} restFactor the pause is at least so many times the step's duration, to spare the daemon
 */
export async function repeat(signal, pauseMs, step, restFactor = 5) {
  const LONGEST_PAUSE_MS = 10000;
  while (!signal.aborted) {
    const started = performance.now();
    await step().catch((error) => {
      if (!signal.aborted) console.warn(error);
    });
    const restMs = Math.min(restFactor * (performance.now() - started), LONGEST_PAUSE_MS);
    await new Promise((resolve) => setTimeout(resolve, Math.max(pauseMs, restMs)));
  }
}
