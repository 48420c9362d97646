// A small plot of lines and dots.

import { html, svg } from "./dom.js";

const [WIDTH, HEIGHT, LEFT, BOTTOM, EDGE] = [520, 260, 44, 40, 14];

// Round numbers from 0 to at least `most`.
function ticks(most) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(most, 5) / 5));
  const step = unit * [1, 2, 5, 10].find((factor) => 5 * factor * unit >= most);
  return Array.from({ length: Math.max(Math.ceil(most / step), 1) + 1 }, (_, at) => at * step);
}

// Each series has a `name`, `points` as [x, y], and `hasLine` or `hasDots`.
export function plot({ series, xName, yMost }) {
  const all = series.flatMap((each) => each.points);
  const largest = (axis) => all.reduce((most, point) => Math.max(most, point[axis]), 1);
  const [xs, ys] = [ticks(largest(0)), ticks(yMost ?? largest(1))];
  const x = (value) => LEFT + (value / xs.at(-1)) * (WIDTH - LEFT - EDGE);
  const y = (value) => HEIGHT - BOTTOM - (value / ys.at(-1)) * (HEIGHT - BOTTOM - EDGE);
  const marks = (each, at) =>
    svg(
      "g",
      { class: `series series${at}` },
      each.hasLine && svg("polyline", { points: each.points.map(([a, b]) => `${x(a)},${y(b)}`).join(" ") }),
      each.hasDots && each.points.map(([a, b]) => svg("circle", { cx: x(a), cy: y(b), r: 3 })),
    );
  const picture = svg(
    "svg",
    { class: "plot", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": series.map((each) => each.name).join(", ") },
    ys.map((value) => [svg("line", { x1: LEFT, x2: WIDTH - EDGE, y1: y(value), y2: y(value) }), svg("text", { x: LEFT - 8, y: y(value) + 4, "text-anchor": "end" }, String(value))]),
    xs.map((value) => svg("text", { x: x(value), y: HEIGHT - BOTTOM + 17, "text-anchor": "middle" }, String(value))),
    svg("text", { x: (WIDTH + LEFT) / 2, y: HEIGHT - 4, "text-anchor": "middle" }, xName),
    series.map(marks),
  );
  return [picture, html("p", { class: "key" }, series.map((each, at) => html("span", { class: `series${at}` }, each.name)))];
}
