import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, before, test } from "node:test";
import { NAMES, populate } from "./scene.js";
import { Daemon, launchBrowser, PATIENCE_MS, until } from "./support.js";

let browser;
before(async () => (browser = await launchBrowser()));
after(() => browser.close());

/** A test with its own daemon and page. An exception in the page, or a breach of its policy, fails it. */
function scenario(title, body, { tokens, screen } = {}) {
  test(title, { timeout: 5 * PATIENCE_MS }, async () => {
    const daemon = await Daemon.start({ tokens });
    const page = await browser.newPage(screen);
    const faults = [];
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", (error) => faults.push(error.message));
    page.on(
      "console",
      (line) =>
        /Security Policy|Trusted|RangeError|Cannot read/.test(line.text()) && faults.push(line.text()),
    );
    try {
      await body(page, daemon);
      assert.deepEqual(faults, []);
    } finally {
      await page.close();
      await daemon.remove();
    }
  });
}

const shown = (page, text) => page.getByText(text).filter({ visible: true }).first().waitFor();
const rowNames = (page) => page.locator("tbody a").allTextContents();
const canvasOf = (page, title) => page.getByRole("img", { name: title }).locator("canvas");

/** How many of a chart's pixels are in the line's colour. */
function linePixels(page, title) {
  return canvasOf(page, title).evaluate((canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((red, at) => at % 4 === 0 && data[at + 3] > 200 && data[at + 2] - red > 100).length;
  });
}

scenario("an empty daemon shows a command, and then the first estimate", async (page, daemon) => {
  const requested = [];
  page.on("request", (request) => requested.push(request.url()));
  await page.goto(daemon.url);
  await shown(page, "bayesctl push boiler/temp");
  const command = await page.locator("pre", { hasText: "curl" }).textContent();
  await daemon.observe(JSON.parse(command.split("'")[1]));
  await shown(page, "71.20 ± 0.50");
  assert.ok(await page.getByText("No readings yet").isHidden());
  assert.deepEqual(
    requested.filter((url) => !url.startsWith(daemon.url)),
    [],
  );
});

scenario("among 100,000 parameters, alerts lead and search and paging work", async (page, daemon) => {
  await daemon.define("zone/hot", { model: "normal", unit: "°C", alerts: [{ id: "heat", above: 5 }] });
  const name = Array.from({ length: 100000 }, (_, i) => `meter/${String(i).padStart(6, "0")}`);
  await daemon.observe({ name, value: name.map((_, i) => i), var: 1 });
  await daemon.observe({ name: "zone/hot", value: 40, var: 1 });
  await page.goto(daemon.url);
  await shown(page, "100,001");
  await shown(page, "40.0 ± 1.0 °C");
  assert.deepEqual(await rowNames(page), ["zone/hot", ...name.slice(0, 50)]);

  await page.getByRole("button", { name: "Next" }).click();
  await until(async () => (await rowNames(page))[0] === name[50]);
  await page.getByRole("searchbox").fill("METER/09999");
  await until(async () => (await rowNames(page)).join() === name.slice(99990).join());
  await page.reload();
  await until(async () => (await rowNames(page)).length === 10);
  await page.getByRole("combobox").selectOption("firing");
  await shown(page, "No parameter matches.");
});

scenario(
  "a parameter's page opens with history, and follows readings and a deletion",
  async (page, daemon) => {
    await daemon.observe({ name: "a", value: [1, 2, 3, 2], var: 1 });
    await page.goto(`${daemon.url}?name=a`);
    await shown(page, "2.00 ± 0.50");
    await until(async () => (await linePixels(page, "Readings and estimate")) > 100);
    const picture = () => canvasOf(page, "Readings and estimate").evaluate((canvas) => canvas.toDataURL());
    const first = await picture();
    await daemon.observe({ name: "a", value: 4, var: 0.25 });
    await shown(page, "3.00 ± 0.35");
    await until(async () => (await picture()) !== first);
    await daemon.ask({ op: "delete", name: "a" });
    await shown(page, "No parameter has this name");
  },
);

scenario(
  "every model's charts are drawn, and fit a phone in the dark",
  async (page, daemon) => {
    const particular = {
      lab: ["Fitted curve"],
      river: ["Return levels", "Q-Q plot"],
      roof: ["Return levels", "Q-Q plot"],
      pump: ["Q-Q plot"],
    };
    const overflow = () => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
    await populate(daemon);
    await page.goto(daemon.url);
    await until(async () => (await page.locator("tbody svg").count()) === NAMES.length);
    assert.equal(await overflow(), 0);
    assert.equal(
      await page.evaluate(() => getComputedStyle(document.body).backgroundColor),
      "rgb(13, 16, 22)",
    );
    for (const name of NAMES.filter((each) => !each.startsWith("yard"))) {
      await page.getByRole("link", { name }).click();
      for (const title of [
        "Readings and estimate",
        "Posterior density",
        ...(particular[name.split("/")[0]] ?? []),
      ])
        await until(async () => (await linePixels(page, title)) > 50);
      assert.equal(await overflow(), 0, name);
      assert.doesNotMatch(await page.locator("main").innerText(), /NaN|undefined|null|\[object/);
      await page.goBack();
    }
  },
  { screen: { viewport: { width: 360, height: 740 }, colorScheme: "dark" } },
);

scenario("awkward numbers, and a parameter with no readings, break nothing", async (page, daemon) => {
  const cases = {
    huge: { value: [1e99, 3e99, 2e99], var: 1e196 },
    tiny: { value: [1e-90, 3e-90, 2e-90], var: 1e-180 },
    offset: { value: [1e15, 1e15 + 0.125, 1e15], var: 1e-9 },
    constant: { value: [5, 5, 5, 5, 5] },
    ancient: { value: [1, 2, 3], time: [-1e11, 0, 1e9], var: 1 },
    quick: { value: [1, 2, 3], time: [1e9, 1e9 + 1e-6, 1e9 + 2e-6], var: 1 },
    single: { value: 0 },
  };
  for (const [name, readings] of Object.entries(cases)) {
    await daemon.observe({ name, ...readings });
    await page.goto(`${daemon.url}?name=${name}`);
    await canvasOf(page, "Readings and estimate").waitFor();
    await shown(page, "Posterior density");
    assert.doesNotMatch(await page.locator("main").innerText(), /NaN|undefined|Infinity/, name);
  }
  await daemon.define("unfed", { model: "gev" });
  await page.goto(`${daemon.url}?name=unfed`);
  await shown(page, "More readings are needed");
  await shown(page, "No density yet");
});

scenario("it shows a lost connection, and recovers by itself", async (page, daemon) => {
  await daemon.observe({ name: "a", value: 1, var: 1 });
  await page.goto(`${daemon.url}?name=a`);
  await shown(page, "1.0 ± 1.0");
  await daemon.stop();
  await shown(page, "Disconnected");
  await daemon.launch();
  await daemon.observe({ name: "a", value: 3, var: 1 });
  await shown(page, "2.00 ± 0.71");
  await shown(page, /^Live$/);
});

scenario("names, units and alert ids stay text", async (page, daemon) => {
  const name = `<script>a"b'&c=d#e%20 +\\/../<img src=x>`;
  await daemon.define(name, { model: "normal", unit: "<b>u</b>", alerts: [{ id: "<i>x</i>", above: 0 }] });
  await daemon.observe({ name, value: 9, var: 1 });
  await page.goto(daemon.url);
  await shown(page, "Alert: <i>x</i>");
  await page.getByRole("link", { name }).click();
  await page.reload();
  await shown(page, "9.0 ± 1.0 <b>u</b>");
  assert.equal(await page.locator("h1").textContent(), name);
  assert.equal(await page.locator("main :is(script, img, b, i)").count(), 0);
});

scenario("the keyboard alone finds and opens a parameter, and keeps its place", async (page, daemon) => {
  await daemon.observe({ name: ["apple", "pear"], value: [1, 2], var: 1 });
  await page.goto(daemon.url);
  await shown(page, "apple");
  await page.keyboard.type("/pea");
  await until(async () => (await rowNames(page)).join() === "pear");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Tab");
  await daemon.observe({ name: "pear", value: 4, var: 1 });
  await shown(page, "3.00 ± 0.71");
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "pear" }).waitFor();
});

scenario(
  "with tokens, it asks for one",
  async (page, daemon) => {
    await page.goto(daemon.url);
    await page.getByLabel("Token").fill("not-the-token-at-all");
    await page.keyboard.press("Enter");
    await shown(page, "does not know the one");
    await page.getByLabel("Token").fill("only-for-this-test");
    await page.keyboard.press("Enter");
    await shown(page, "No readings yet");
  },
  { tokens: "read only-for-this-test\n" },
);

scenario("a page from another origin can neither read nor change anything", async (page, daemon) => {
  const other = createServer((_, response) => response.end("another origin"))
    .listen(0, "127.0.0.1")
    .unref();
  await once(other, "listening");
  await page.goto(`http://127.0.0.1:${other.address().port}/`);
  const outcomes = await page.evaluate(async (url) => {
    const post = { method: "POST", body: '{"name": "planted", "value": 1}' };
    const attempts = await Promise.allSettled([
      fetch(`${url}metrics`),
      fetch(`${url}api/readings`, { ...post, headers: { "Content-Type": "application/json" } }),
      fetch(`${url}api/readings`, { ...post, mode: "no-cors" }),
    ]);
    return attempts.map(({ status }) => status);
  }, daemon.url);
  other.close();
  assert.deepEqual(outcomes, ["rejected", "rejected", "rejected"]);
  assert.equal((await daemon.ask({ op: "stats" })).parameters, 0);
});
