// Simulated sensors, one of every model, with the same readings each time.

const YEAR_S = 365.25 * 86400;
let state = 2027;

/** Park and Miller's generator. */
function uniform() {
  state = (state * 48271) % 2147483647;
  return state / 2147483647;
}

const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
const exponential = () => -Math.log(uniform());
const successes = (trials, chance) => Array.from({ length: trials }).filter(() => uniform() < chance).length;
const at = (x, key, curve) => ({ [key]: key === "x" ? [x] : x, value: curve(x) });

/** Name, spec, the i-th reading, and optionally their number and the seconds between them. */
const SENSORS = [
  [
    "boiler/temperature",
    { model: "level", unit: "°C", noise_var: 0.5, drift: 0.008, alerts: [{ id: "overheating", above: 74 }] },
    (i) => ({ value: 71 + 1.1 * Math.sin(i / 22) + 6.2 * (i / 240) ** 4 + 0.7 * normal() }),
  ],
  ["boiler/pressure", { model: "normal", unit: "bar" }, () => ({ value: 1.52 + 0.08 * normal() })],
  [
    "checkout/error-rate",
    { model: "bernoulli", half_life: 120 },
    () => ({ value: successes(200, 0.03), trials: 200 }),
  ],
  ["door/arrivals", { model: "poisson", unit: "/s" }, () => ({ value: successes(400, 0.02), exposure: 2 })],
  [
    "lab/calibration",
    { model: "linear", features: 1 },
    () => at(10 * uniform(), "x", (x) => 2 + 0.8 * x + normal()),
    60,
  ],
  [
    "lab/drag",
    { model: "polynomial", degree: 2 },
    () => at(8 * uniform(), "t", (t) => 1 + 0.3 * t * t + 2 * normal()),
    60,
  ],
  [
    "river/annual-flood",
    { model: "gev", unit: "m", block: "year" },
    () => ({ value: 3.9 + (0.5 * (exponential() ** -0.1 - 1)) / 0.1 }),
    70,
    YEAR_S,
  ],
  ["roof/gust", { model: "gumbel", unit: "m/s" }, () => ({ value: 21 - 3 * Math.log(exponential()) })],
  [
    "roof/rain",
    { model: "gpd", unit: "mm", threshold: 8, per_period: 365 },
    () => ({ value: 6 * exponential() }),
  ],
  [
    "scale/offset",
    { model: "student_t", unit: "g" },
    () => ({ value: normal() / Math.sqrt((exponential() + exponential()) / 2) }),
  ],
  ["pump/lifetime", { model: "weibull", unit: "h" }, () => ({ value: 9000 * exponential() ** 0.5 })],
  [
    "api/latency",
    { model: "gamma", unit: "ms", method: "mcmc", quantiles: [0.5, 0.99] },
    () => ({ value: 12 * (exponential() + exponential() + exponential()) }),
  ],
  ["tank/volume", { model: "normal", unit: "l" }, (i) => ({ value: 900 - i + 5 * normal() })],
  ["yard/new-probe", { model: "normal", unit: "°C" }, () => ({ value: 12 + normal() }), 2],
  ["disk/wait", { model: "lognormal", unit: "ms" }, () => ({ value: 4 * Math.exp(0.5 * normal()) })],
];

export const NAMES = SENSORS.map(([name]) => name);

export async function populate(daemon) {
  const now = Date.now() / 1000;
  for (const [name, spec, reading, count = 240, gap = 2] of SENSORS) {
    await daemon.define(name, { stale_after: 3600, ...spec });
    const readings = Array.from({ length: count }, (_, i) => ({
      name,
      time: now - gap * (count - 1 - i),
      ...reading(i),
    }));
    for (let first = 0; first < count; first += count / Math.min(count, 10)) {
      await daemon.observe(readings.slice(first, first + count / Math.min(count, 10)));
      await daemon.ask({ op: "refit", name });
    }
  }
}
