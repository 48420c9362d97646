// A sentence with its tags, lemmas, features and tree.

import { drawArcs } from "./arcs.js";
import { classes, html, svg } from "./dom.js";
import { cellClass, cellTitle } from "./editor.js";

const COLUMNS = {
  deprel: { name: "Relation", key: "r" },
  upos: { name: "Tag", key: "t" },
  lemma: { name: "Lemma", key: "l", isFree: true },
  feats: { name: "Features", key: "f", isFree: true, hint: "As in Case=Nom|Number=Sing, or _ for none." },
  xpos: { name: "XPOS", key: "x" },
};

// The word whose head is being chosen, and the one on which the mouse went down.
let dependent = null;
let pressed = null;

function chooseLabel(editor, column) {
  const { name, isFree, hint } = COLUMNS[column];
  const { form, cells } = editor.word;
  const current = cells[column].label ?? (column === "lemma" ? form : "");
  const title = [`${name} of `, html("bdi", {}, form)];
  editor.choose(column, { title, hint, isFree, current, labels: editor.item.choices[column] });
}

function setHead(editor, command) {
  const word = dependent ?? editor.at;
  dependent = null;
  editor.select(word);
  if (command) editor.send({ column: "head", ...command });
}

const attach = (editor, head) => setHead(editor, head !== dependent && { action: "set", text: String(head + 1) });

function wordColumn(editor, word, at, columns) {
  const chip = (column) => {
    const cell = word.cells[column];
    // A relation has no probability of its own, and is as uncertain as its arc.
    const look = column === "deprel" && cell.state === "guessed" && cell.label ? cellClass({ ...cell, probability: word.cells.head.probability }) : cellClass(cell);
    const isHeadOpen = column === "deprel" && word.cells.head.state === "unsure";
    const text = cell.label === null ? "·" : column === "feats" ? cell.label.replaceAll("|", "\n") : cell.label;
    const onclick = () => {
      if (dependent !== null) return;
      editor.select(at);
      chooseLabel(editor, column);
    };
    return html("div", { class: classes("chip", column, isHeadOpen ? "unsure" : look), dir: "auto", title: `${COLUMNS[column].name}. ${cellTitle(cell)}`, onclick }, text);
  };
  const form = html(
    "div",
    {
      class: "form",
      title: word.token && `The first word of the token ${word.token}`,
      onpointerdown: () => (pressed = at),
      onpointerup: () => {
        if (dependent === null && pressed !== null && pressed !== at) dependent = pressed;
        if (dependent !== null) attach(editor, at);
        else editor.select(at);
        pressed = null;
      },
    },
    html("bdi", {}, word.form),
  );
  const look = classes("word", at === editor.at && "cursor", at === dependent && "dependent", (word.token || word.inside) && "in-token");
  return html("div", { class: look, "data-word": at }, chip("deprel"), form, columns.map(chip));
}

export default {
  hasWords: true,
  splitHint: "Type a space at each cut, or a + to make a multi-word token.",

  reset() {
    dependent = null;
  },

  draw(editor, stage) {
    const { words } = editor.item;
    // A column that nobody uses takes no room.
    const columns = ["upos", "xpos", "lemma", "feats"].filter((name) => name === "upos" || words.some((word) => word.cells[name].label));
    const nodes = words.map((word, at) => wordColumn(editor, word, at, columns));
    const canvas = svg("svg", { class: "arcs", "aria-hidden": "true" });
    stage.append(html("div", { class: classes("tree", dependent !== null && "choosing") }, canvas, html("div", { class: "words" }, nodes)));
    const heads = words.map(({ cells }) => (cells.head.label === null ? null : Number(cells.head.label)));
    const styles = words.map(({ cells }, at) => classes(cellClass(cells.head), at === (dependent ?? editor.at) && "selected"));
    if (dependent !== null && dependent !== editor.at) heads[dependent] = editor.at + 1;
    drawArcs(canvas, nodes, heads, styles);
    stage.before(html("p", { class: "sentence", dir: editor.direction }, words.map((word) => (word.inside ? "" : word.token || word.form) + word.space).join("")));
  },

  hint: (editor) =>
    dependent === null
      ? "← → choose a word. Click a label to change it, and drag a word to its head."
      : ["Choose the head of ", html("bdi", {}, editor.item.words[dependent].form), ": click it, or go there with ← → and press Enter."],

  actions(editor) {
    const root = { name: "Root", key: "0", run: () => setHead(editor, { action: "set", text: "0" }) };
    if (dependent !== null) {
      return [
        { name: "This is the head", key: "h", shown: "Enter", style: "primary", run: () => attach(editor, editor.at) },
        root,
        { name: "Not sure", key: "u", run: () => setHead(editor, { action: "unsure" }) },
        { name: "Let the model guess", key: "g", run: () => setHead(editor, { action: "unset" }) },
        { name: "Cancel", key: "Escape", shown: "Esc", run: () => setHead(editor, null) },
      ];
    }
    const chooseHead = () => {
      dependent = editor.at;
      editor.draw();
    };
    const labels = Object.entries(COLUMNS).map(([column, { name, key }]) => ({ name, key, run: () => chooseLabel(editor, column) }));
    return [{ name: "Head", key: "h", run: chooseHead }, root, ...labels];
  },

  // While a head is being chosen, only the actions for that are offered.
  isBusy: () => dependent !== null,

  press(editor, key) {
    if (dependent === null || key !== "Enter") return false;
    attach(editor, editor.at);
    return true;
  },
};
