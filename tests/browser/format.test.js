import assert from "node:assert/strict";
import { test } from "node:test";
import { density } from "../../src/dashboard/density.js";
import { interval, percent, plain, plusMinus } from "../../src/dashboard/format.js";
import { components, tracedName } from "../../src/dashboard/summary.js";

test("an estimate keeps the digits that its uncertainty supports", () => {
  for (const [value, sd, text] of [
    [71.23456, 0.1312, "71.23 ± 0.13"],
    [71.23456, 0.0999, "71.23 ± 0.10"],
    [8391.2, 304, "8390 ± 300"],
    [-0.0001, 0.5, "0.00 ± 0.50"],
    [-2.5, 1, "−2.5 ± 1.0"],
    [1e9 + 0.123456, 0.001, "1000000000.1235 ± 0.0010"],
    [1.2345e-9, 2e-11, "(1.234 ± 0.020) × 10⁻⁹"],
    [6.02e23, 1.5e21, "(6.020 ± 0.015) × 10²³"],
    [0, 0, "0.000 ± 0.000"],
    [12.3456, null, "12.35 ± ?"],
    [null, null, "–"],
  ])
    assert.equal(plusMinus({ value, sd }), text);
});

test("no size of number breaks the formatting", () => {
  for (let size = -320; size <= 300; size += 5)
    for (let precision = -40; precision <= 40; precision += 4) {
      const [value, sd] = [1.5 * 10 ** size, Math.min(10 ** (size + precision), 1e150)];
      assert.doesNotMatch(
        plusMinus({ value, sd }) + interval({ lower: -value, upper: value, sd }),
        /NaN|Inf|e/,
      );
    }
});

test("intervals, plain numbers and probabilities", () => {
  assert.equal(interval({ lower: 40.12, upper: 210.7, sd: 1e6 }), "40 to 210");
  assert.equal(interval({ lower: null, upper: 1, sd: 1 }), "–");
  assert.equal(plain(0.1 + 0.2, 14), "0.3");
  assert.equal(percent(0.99999), "> 99.9%");
});

test("a lognormal's median has the unit, and is what its chart follows", () => {
  const summary = { labels: ["median", "log_sd"], unit: "ms", mean: [5, 1], var: [1, 1] };
  assert.deepEqual(
    components(summary).map(({ unit }) => unit),
    ["ms", ""],
  );
  assert.equal(tracedName(summary), "median");
});

test("the density of logistic draws is the logistic density", () => {
  const draws = Array.from({ length: 10000 }, (_, i) => Math.log((i + 0.5) / (9999.5 - i)));
  const { x, y } = density(draws);
  assert.ok(x.length > 100);
  x.forEach((at, i) => assert.ok(Math.abs(y[i] - 1 / (2 + 2 * Math.cosh(at))) < 0.006, `at ${at}`));
  assert.deepEqual(density([1, 1, 1, null]).x, []);
});
