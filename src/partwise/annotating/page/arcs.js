// A tree's arcs, drawn above words that are already laid out.

import { classes, svg } from "./dom.js";

const LEVEL = 15;
const LEAST_LEVELS = 5;

// Shorter arcs lie lower, and two that overlap never share a level.
function levelsOf(heads) {
  const heights = heads.map(() => 0);
  const levels = heads.map(() => 0);
  const length = (word) => Math.abs(heads[word] - 1 - word);
  for (const word of [...heads.keys()].filter((at) => heads[at]).sort((a, b) => length(a) - length(b))) {
    const [low, high] = [word, heads[word] - 1].sort((a, b) => a - b);
    levels[word] = 1 + Math.max(...heights.slice(low, high));
    heights.fill(levels[word], low, high);
  }
  return levels;
}

// `heads` count from 1, with 0 for the root and null for none. `styles` has a class for each arc.
export function drawArcs(canvas, columns, heads, styles) {
  const levels = levelsOf(heads);
  const floor = LEVEL * (Math.max(LEAST_LEVELS, ...levels) + 1) + 6;
  const centres = columns.map((column) => column.offsetLeft + column.offsetWidth / 2);
  const arc = (head, word) => {
    const x = centres[word];
    let path = `M${x} 4V${floor - 5}`;
    if (head) {
      const step = x > centres[head - 1] ? 7 : -7;
      const top = floor - 6 - LEVEL * levels[word];
      path = `M${centres[head - 1] + 1.3 * step} ${floor}V${top + 7}q0 -7 ${step} -7H${x - step}q${step} 0 ${step} 7V${floor - 5}`;
    }
    return svg("g", { class: classes("arc", styles[word]) }, svg("path", { d: path }), svg("path", { class: "tip", d: `M${x} ${floor}l-3.5 -7h7z` }));
  };
  canvas.setAttribute("height", floor);
  canvas.replaceChildren(...heads.map((head, word) => head !== null && arc(head, word)).filter(Boolean));
}
