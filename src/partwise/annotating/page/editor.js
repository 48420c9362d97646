// The view in which one item is annotated. The task draws the item, and adds its own actions.

import { Refusal, edit, insist, isStuck, keptEdits } from "./api.js";
import { byId, directionOf, html, toast } from "./dom.js";
import { button } from "./keys.js";
import { pick } from "./picker.js";

const STATUS_NAMES = { accepted: "Accepted", flagged: "Flagged", skipped: "Skipped" };
const SURE = 0.8;

export const cellClass = (cell) =>
  cell.state !== "guessed" ? cell.state : cell.label === null ? "empty" : (cell.probability ?? 1) < SURE ? "doubtful" : "";

export const cellTitle = (cell) =>
  ({ confirmed: "You confirmed this", unsure: "You are not sure of this" })[cell.state] ??
  (cell.probability === null ? "A guess" : `A guess, with a probability of ${Math.round(100 * cell.probability)}%`);

export class Editor {
  item = null;
  at = 0; // The selected word. A span runs from `anchor` to it.
  anchor = 0;
  isWaiting = true;
  #queue = Promise.resolve();
  #saved = "";
  #isAdvancing = false;
  #history = JSON.parse(sessionStorage.getItem(location.pathname) ?? '{"undo": [], "redo": []}');

  constructor(task, onChange) {
    Object.assign(this, { task, onChange, node: html("section", { class: "editor" }) });
  }

  async start(status) {
    for (const command of keptEdits()) await edit(command).catch((error) => toast(error.message));
    // Guesses are worth a short wait, since the item on the screen never gets any later.
    if (status.isTraining && !status.hasModel && !status.counts.open) this.draw();
    else this.begin();
  }

  begin() {
    if (this.isWaiting) {
      this.isWaiting = false;
      this.#enqueue(() => this.#load("next", {}));
    }
  }

  open(item, word = 0) {
    this.isWaiting = false;
    return this.#enqueue(async () => {
      await this.#load("open", { item });
      this.select(word);
    });
  }

  get span() {
    return [Math.min(this.at, this.anchor), Math.max(this.at, this.anchor)];
  }

  get word() {
    return this.item.words[this.at];
  }

  get direction() {
    return directionOf(this.item.words.map((word) => word.form).join(""));
  }

  select(at, anchor = at) {
    const within = (place) => Math.min(Math.max(place, 0), this.item.words.length - 1);
    [this.at, this.anchor] = [within(at), within(anchor)];
    this.draw();
  }

  // Keys may come faster than answers, so edits wait their turn. One that was meant for an
  // earlier item is dropped.
  send(command) {
    if (isStuck()) return toast("Nothing more can be changed until the server is back.");
    const [first, last] = this.span;
    const { id } = this.item;
    return this.#enqueue(async () => {
      if (this.item?.id !== id) return;
      const answer = await this.#saving({ item: id, revision: this.item.revision, first, last, ...command });
      this.#remember({ undo: [...this.#history.undo, answer.change].slice(-500), redo: [] });
      if (["accept", "skip", "flag"].includes(command.action)) await this.#load("next", {});
      else this.#show(answer.item);
    });
  }

  async choose(column, options, command = {}) {
    const extras = [
      { action: "unsure", name: "Not sure", key: "u", shown: "U" },
      { action: "unset", name: "Let the model guess", key: "g", shown: "G" },
    ];
    const chosen = await pick({ extras, ...options });
    byId("view").focus();
    if (chosen) this.send({ action: chosen.action ?? "set", column, text: chosen.text ?? "", ...command });
  }

  get actions() {
    if (!this.item) {
      const skipWait = this.isWaiting && { name: "Start without guesses", key: "Enter", run: () => this.begin() };
      return [[skipWait, !this.isWaiting && this.#undoAction].filter(Boolean)];
    }
    if (this.task.isBusy?.()) return [this.task.actions(this)];
    const verdict = (action) => () => {
      if (this.#isAdvancing) return; // A second press must not judge an item that was never seen.
      this.#isAdvancing = true;
      Promise.resolve(this.send({ action })).finally(() => (this.#isAdvancing = false));
    };
    const verdicts = [
      { name: "Accept", key: "Enter", style: "primary", run: verdict("accept") },
      { name: "Skip", key: "s", run: verdict("skip") },
      { name: "Flag", key: "g", run: verdict("flag") },
      this.#undoAction,
      { name: "Redo", key: "y", isOff: !this.#history.redo.length, run: () => this.#reverse("redo", "undo") },
    ];
    return [this.task.actions(this), this.task.hasWords ? this.#cuttingActions : [], verdicts];
  }

  // Returns whether the key did something.
  press(key, event) {
    if (this.item && this.task.press?.(this, key)) return true;
    const step = { ArrowRight: 1, ArrowLeft: -1 }[key] * (this.item && this.direction === "rtl" ? -1 : 1);
    const target = { Home: 0, End: Infinity }[key] ?? this.at + step;
    if (this.item && this.task.hasWords && !Number.isNaN(target)) {
      this.select(target, event.shiftKey && this.task.hasSpans ? this.anchor : target);
      return true;
    }
    const action = this.actions.flat().find((each) => each.key === key && !each.isOff);
    if (action && !event.repeat) action.run();
    return Boolean(action);
  }

  draw() {
    const scrolled = this.node.querySelector(".stage")?.scrollLeft ?? 0;
    const stage = html("div", { class: "stage", dir: this.item ? this.direction : "ltr" });
    const groups = this.actions.filter((group) => group.length);
    const toolbar = groups.map((group) => html("div", { class: "actions" }, group.map(button)));
    // After a click, Enter should accept the item and not press that button again.
    const refocus = (event) => event.detail && !byId("picker").open && byId("view").focus({ preventScroll: true });
    this.node.replaceChildren(
      html("div", { class: "card" }, this.item && this.#heading, stage, this.item && html("p", { class: "hint" }, this.task.hint(this))),
      html("div", { class: "toolbar", onclick: refocus }, toolbar),
    );
    if (!this.item) return stage.append(this.#notice);
    this.task.draw(this, stage);
    stage.scrollLeft = scrolled;
    stage.querySelector(".cursor")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  get #heading() {
    const { source, status, isHeldOut } = this.item;
    const heldOut = { class: "tag", title: "Drawn at random to measure accuracy, and never trained on" };
    return html(
      "div",
      { class: "heading" },
      html("bdi", { class: "source" }, source),
      STATUS_NAMES[status] && html("span", { class: `tag ${status}` }, STATUS_NAMES[status]),
      isHeldOut && html("span", heldOut, "Held out"),
      html("span", { class: "legend" }, html("span", { class: "doubtful" }, "uncertain"), html("span", { class: "confirmed" }, "confirmed"), html("span", { class: "unsure" }, "not sure")),
      html("span", { id: "saved" }, this.#saved),
    );
  }

  get #notice() {
    const [title, text] = this.isWaiting
      ? ["Training the first model", "The first item appears as soon as there are guesses for it."]
      : ["Nothing is left to annotate", "The list has the items that you skipped or flagged. For more text, start partwise annotate with --texts."];
    return html("div", { class: "notice" }, html("h2", {}, title), html("p", {}, text));
  }

  get #undoAction() {
    return { name: "Undo", key: "z", isOff: !this.#history.undo.length, run: () => this.#reverse("undo", "redo") };
  }

  get #cuttingActions() {
    const here = { first: this.at, last: this.at };
    const splitWord = async () => {
      const options = { title: "Split the word", hint: this.task.splitHint ?? "Type a space at each cut.", current: this.word.form, isFree: true };
      const chosen = await pick(options);
      byId("view").focus();
      if (chosen) this.send({ action: "split-word", text: chosen.text, ...here });
    };
    const plain = (name, key, action) => ({ name, key, style: "quiet", run: () => this.send({ action, ...here }) });
    return [
      { name: "Split word", key: "w", style: "quiet", run: splitWord },
      plain("Join with next word", "j", "join-words"),
      plain("Start new sentence here", "b", "split-sentence"),
      plain("Append next sentence", "m", "join-sentences"),
    ];
  }

  #reverse(from, to) {
    if (isStuck()) return toast("Nothing more can be changed until the server is back.");
    return this.#enqueue(async () => {
      const change = this.#history[from].at(-1);
      if (change === undefined) return;
      this.#remember({ ...this.#history, [from]: this.#history[from].slice(0, -1) });
      const answer = await this.#saving({ action: "reverse", change });
      this.#remember({ ...this.#history, [to]: [...this.#history[to], answer.change] });
      this.#show(answer.item);
    });
  }

  async #saving(command) {
    this.#say("Saving…");
    const answer = await edit(command).catch((error) => (this.#say("Not saved"), Promise.reject(error)));
    this.#say("Saved");
    this.onChange();
    return answer;
  }

  #say(saved) {
    this.#saved = saved;
    this.node.querySelector("#saved")?.replaceChildren(saved);
  }

  #remember(history) {
    this.#history = history;
    sessionStorage.setItem(location.pathname, JSON.stringify(history));
  }

  async #load(path, body) {
    this.#show((await insist(path, body)).item);
  }

  #show(item) {
    const isNew = item?.id !== this.item?.id;
    this.item = item;
    if (isNew) {
      this.node.replaceChildren();
      this.task.reset?.();
    }
    if (!item) this.draw();
    else this.select(isNew ? 0 : this.at, isNew ? 0 : this.anchor);
  }

  #enqueue(work) {
    const recover = async (error) => {
      toast(error.message);
      if (!(error instanceof Refusal)) console.error(error);
      // Show what the other tab has made of it, or go on if it is gone.
      if (error.isConflict) await this.#load("open", { item: this.item?.id }).catch(() => this.#load("next", {}));
    };
    return (this.#queue = this.#queue.then(work).catch(recover).catch(console.error));
  }
}
