// A smooth density from posterior draws.

const POINTS = 160;
const TAIL = 0.002; // the share of draws left outside at each end, so that one far draw cannot squash the rest

/**
 * A Gaussian kernel estimate, with Silverman's rule for the bandwidth.
 * @param {Amount[]} draws
 * @returns {{x: number[], y: number[]}} empty where the draws do not spread
 */
export function density(draws) {
  const sorted = Float64Array.from(draws.filter((draw) => draw !== null)).sort();
  /** @type {(share: number) => number} */
  const quantile = (share) => sorted[Math.floor(share * (sorted.length - 1))];
  const spread = (quantile(0.75) - quantile(0.25)) / 1.349;
  const bandwidth = 1.06 * spread * sorted.length ** -0.2;
  if (!(bandwidth > 0)) return { x: [], y: [] };

  const margin = (quantile(0.975) - quantile(0.025)) / 2; // the most of a heavy tail that is shown
  const low = Math.max(quantile(TAIL), quantile(0.025) - margin);
  const high = Math.min(quantile(1 - TAIL), quantile(0.975) + margin);
  const x = Array.from({ length: POINTS }, (_, index) => low + ((high - low) * index) / (POINTS - 1));
  const scale = 1 / (sorted.length * bandwidth * Math.sqrt(2 * Math.PI));
  const y = x.map(
    (at) => scale * sorted.reduce((sum, draw) => sum + Math.exp(-0.5 * ((draw - at) / bandwidth) ** 2), 0),
  );
  return { x, y };
}
