// How the work and the model are coming along.

import { ask } from "./api.js";
import { counted, html, toast } from "./dom.js";
import { plot } from "./plot.js";

const WINDOW = 10;

function correctionsPlot(corrections) {
  if (!corrections.length) return html("p", { class: "hint" }, "This appears when you have accepted an item.");
  const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
  const recent = corrections.map((_, at) => [at + 1, mean(corrections.slice(Math.max(at + 1 - WINDOW, 0), at + 1))]);
  const series = [
    { name: `mean of the last ${WINDOW}`, points: recent, hasLine: true },
    { name: "one item", points: corrections.map((count, at) => [at + 1, count]), hasDots: true },
  ];
  return [plot({ series, xName: "items, in the order in which you accepted them" }), html("p", { class: "hint" }, "You are shown the hardest items, so the model does better on other text.")];
}

function accuracyPlot(rounds) {
  if (!rounds.length) return html("p", { class: "hint" }, "Every eighth item is drawn at random and never trained on. This appears after you accept the first of those.");
  const last = rounds.at(-1);
  const line = (name) => ({
    name: `${name}: ${Math.round(100 * last.scores[name])}%`,
    points: rounds.filter((round) => name in round.scores).map((round) => [round.items, 100 * round.scores[name]]),
    hasLine: true,
    hasDots: true,
  });
  const caution = last.tested < 30 ? " With so few, expect it to jump." : "";
  return [plot({ series: Object.keys(last.scores).map(line), xName: "items trained on", yMost: 100 }), html("p", { class: "hint" }, `Measured on ${counted(last.tested, "held-out item")}.${caution}`)];
}

export function progressView() {
  const node = html("section", { class: "columns" });

  async function load() {
    const found = await ask("progress").catch((error) => toast(error.message));
    if (!found) return;
    node.replaceChildren(
      html("div", { class: "card" }, html("h2", {}, "Corrections for each new item"), correctionsPlot(found.corrections)),
      html("div", { class: "card" }, html("h2", {}, "Accuracy on held-out items, %"), accuracyPlot(found.rounds)),
    );
    setTimeout(() => node.isConnected && load(), 3000);
  }

  load();
  return node;
}
