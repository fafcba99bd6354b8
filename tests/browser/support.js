// A real daemon on loopback ports of its own, and a headless Chromium to look at it.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const PATIENCE_MS = 60000;
const PROGRAM = process.env.BAYESD ?? fileURLToPath(new URL("../../build/bayesd", import.meta.url));

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

export async function until(condition) {
  const deadline = Date.now() + PATIENCE_MS;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${condition}`);
    await sleep(50);
  }
}

export class Daemon {
  static async start({ tokens } = {}) {
    const daemon = new Daemon();
    daemon.folder = mkdtempSync(join(tmpdir(), "bayesd-"));
    daemon.address = `127.0.0.1:${await freePort()}`;
    daemon.url = `http://${daemon.address}/`;
    daemon.flags = ["--http", daemon.address, "--state", join(daemon.folder, "state")];
    for (const socket of ["ingest", "feed", "control"])
      daemon.flags.push(`--${socket}`, `ipc://${daemon.folder}/${socket}`);
    if (tokens) {
      writeFileSync(join(daemon.folder, "tokens"), tokens, { mode: 0o600 });
      daemon.flags.push("--tokens", join(daemon.folder, "tokens"));
    }
    await daemon.launch();
    return daemon;
  }

  async launch() {
    let log = "";
    this.child = spawn(PROGRAM, this.flags, { stdio: ["ignore", "ignore", "pipe"] });
    this.child.stderr.on("data", (text) => (log += text));
    this.exited = once(this.child, "exit");
    await until(() => {
      if (this.child.exitCode !== null) throw new Error(`bayesd ended: ${log}`);
      return fetch(`${this.url}healthz`).then(
        (response) => response.ok,
        () => false,
      );
    });
  }

  async stop() {
    this.child.kill();
    const [status] = await this.exited;
    if (status !== 0) throw new Error(`bayesd ended with ${status}`);
  }

  async remove() {
    await this.stop().finally(() => rmSync(this.folder, { recursive: true }));
  }

  async ask(request) {
    const headers = { "Content-Type": "application/json" };
    const reply = await (
      await fetch(`${this.url}api`, { method: "POST", headers, body: JSON.stringify(request) })
    ).json();
    if (!reply.ok || reply.errors?.length) throw new Error(JSON.stringify(reply));
    return reply;
  }

  define(name, spec) {
    return this.ask({ op: "define", name, spec });
  }

  observe(readings) {
    return this.ask({ op: "observe", readings });
  }
}

export function launchBrowser() {
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
    args: ["--disable-gpu", "--disable-quic"],
  });
}
