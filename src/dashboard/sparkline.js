// A thumbnail of the posterior's recent course.
import { posteriorBand, worthShowing } from "./summary.js";

const SVG = "http://www.w3.org/2000/svg";
const SIZE = 100;

/**
 * @param {Trace} trace
 * @returns {SVGElement}
 */
export function sparkline(trace) {
  const line = posteriorBand(trace);
  const shown = worthShowing(line);
  const [low, high] = [Math.min(...shown), Math.max(...shown)];
  /** @type {(values?: Amount[]) => string[]} */
  const points = (values = []) =>
    values.flatMap((value, index) => {
      if (value === null) return [];
      const height = high > low ? Math.min(Math.max((value - low) / (high - low), 0), 1) : 0.5;
      return `${((SIZE * index) / (values.length - 1 || 1)).toFixed(1)},${(SIZE * (1 - height)).toFixed(1)}`;
    });

  const band = document.createElementNS(SVG, "polygon");
  band.setAttribute("points", [...points(line.upper), ...points(line.lower).reverse()].join(" "));
  const mean = document.createElementNS(SVG, "polyline");
  mean.setAttribute("points", points(line.y).join(" "));
  const image = document.createElementNS(SVG, "svg");
  image.setAttribute("viewBox", `0 0 ${SIZE} ${SIZE}`);
  image.setAttribute("preserveAspectRatio", "none");
  image.setAttribute("aria-hidden", "true");
  image.append(band, mean);
  return image;
}
