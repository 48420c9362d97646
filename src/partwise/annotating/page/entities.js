// A text with its entities.

import { classes, html } from "./dom.js";
import { cellClass, cellTitle } from "./editor.js";
import { hueOf } from "./hues.js";

let isDragging = false;
addEventListener("pointerup", () => (isDragging = false));

const typesOf = ({ item }) => [...new Set(item.choices.entity.filter((label) => label !== "O").map((label) => label.slice(2)))];

// Each entity, and each word outside them, as its first word, its last and its type.
function runsOf(words) {
  const runs = [];
  words.forEach(({ cells }, at) => {
    const label = cells.entity.label ?? "O";
    if (label.startsWith("I-") && runs.at(-1)?.type === label.slice(2)) runs.at(-1).last = at;
    else runs.push({ first: at, last: at, type: label === "O" ? null : label.slice(2) });
  });
  return runs;
}

// One selected word stands for its whole entity.
function target(editor) {
  const [first, last] = editor.span;
  const run = runsOf(editor.item.words).find((each) => each.first <= first && last <= each.last);
  return first === last ? { first: run.first, last: run.last } : { first, last };
}

const label = (editor, text) => editor.send({ action: "set", column: "entity", text, ...target(editor) });

function chooseType(editor) {
  const options = { title: "Type of entity", hint: "Type a name to add a new one.", labels: typesOf(editor) };
  editor.choose("entity", options, target(editor));
}

export default {
  hasWords: true,
  hasSpans: true,

  draw(editor, stage) {
    const { words, lead } = editor.item;
    const { first, last } = target(editor);
    const token = (at) => {
      const cell = words[at].cells.entity;
      const onpointerdown = (event) => {
        isDragging = true;
        editor.select(at, event.shiftKey ? editor.anchor : at);
      };
      const onpointerenter = () => isDragging && at !== editor.at && editor.select(at, editor.anchor);
      const look = classes("token", cellClass(cell), first <= at && at <= last && "selected", at === editor.at && "cursor");
      return html("span", { class: look, "data-word": at, title: cellTitle(cell), onpointerdown, onpointerenter }, words[at].form);
    };
    const drawn = (run) => {
      const inner = words.slice(run.first, run.last + 1).map((word, step) => [token(run.first + step), run.first + step < run.last && word.space]);
      if (!run.type) return [inner, words[run.last].space];
      const onclick = () => {
        editor.select(run.first, run.last);
        chooseType(editor);
      };
      const mark = html("mark", { style: hueOf(typesOf(editor), run.type) }, inner, html("bdi", { class: "type", onclick }, run.type));
      return [mark, words[run.last].space];
    };
    stage.append(html("p", { class: "passage spans" }, lead.trimStart(), runsOf(words).map(drawn)));
  },

  hint: () => "← → choose a word, and with Shift several. Or drag over the words. Then choose their type.",

  actions(editor) {
    const types = typesOf(editor);
    const swatch = (type) => html("span", { class: "swatch", style: hueOf(types, type) });
    return [
      ...types.slice(0, 9).map((type, at) => ({ name: type, mark: swatch(type), key: String(at + 1), run: () => label(editor, type) })),
      { name: types.length ? "Other type…" : "New type…", key: "t", run: () => chooseType(editor) },
      { name: "No entity", key: "0", run: () => label(editor, "O") },
      { name: "Not sure", key: "u", run: () => editor.send({ action: "unsure", column: "entity", ...target(editor) }) },
    ];
  },
};
