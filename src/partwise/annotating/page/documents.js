// A document with its one label.

import { classes, html } from "./dom.js";
import { cellClass, cellTitle } from "./editor.js";
import { hueOf } from "./hues.js";

const chooseLabel = (editor) =>
  editor.choose("label", { title: "Label", hint: "Type a name to add a new one.", labels: editor.item.choices.label });

export default {
  hasWords: false,

  draw(editor, stage) {
    const { form, cells } = editor.word;
    const { label, state } = cells.label;
    const style = hueOf(editor.item.choices.label, label);
    const look = classes("verdict", cellClass(cells.label));
    const verdict = html("bdi", { class: look, style, title: cellTitle(cells.label), onclick: () => chooseLabel(editor) }, label ?? "No label yet");
    stage.append(html("p", { class: "passage" }, form));
    stage.before(html("p", { class: "verdicts" }, verdict, label !== null && state === "guessed" && html("span", { class: "hint" }, cellTitle(cells.label))));
  },

  hint: () => "Choose a label if the guess is wrong, and then accept.",

  actions(editor) {
    const labels = editor.item.choices.label;
    const probabilities = new Map(editor.word.probabilities);
    const action = (label, at) => ({
      name: probabilities.has(label) ? `${label} · ${Math.round(100 * probabilities.get(label))}%` : label,
      mark: html("span", { class: "swatch", style: hueOf(labels, label) }),
      key: String(at + 1),
      run: () => editor.send({ action: "set", column: "label", text: label }),
    });
    return [
      ...labels.slice(0, 9).map(action),
      { name: labels.length ? "Other label…" : "New label…", key: "t", run: () => chooseLabel(editor) },
      { name: "Not sure", key: "u", run: () => editor.send({ action: "unsure", column: "label" }) },
    ];
  },
};
