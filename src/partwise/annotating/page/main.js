// The frame of the page: its views, its keys, and the state of the model.

import { ask, insist } from "./api.js";
import documents from "./documents.js";
import { byId, counted, html } from "./dom.js";
import { Editor } from "./editor.js";
import entities from "./entities.js";
import { exportView } from "./export.js";
import { isForUs, keyOf } from "./keys.js";
import { listView } from "./list.js";
import { progressView } from "./progress.js";
import { reviewView } from "./review.js";
import trees from "./trees.js";

const page = { status: await insist("status"), reopen };
const editor = new Editor({ trees, entities, documents }[page.status.task], () => refresh());
const VIEWS = {
  Annotate: ["A", () => editor.node],
  List: ["L", listView],
  Review: ["R", reviewView],
  Progress: ["P", progressView],
  Export: ["E", exportView],
};

function show(shown) {
  const tab = ([name, [key]]) =>
    html("button", { class: "tab", "aria-current": name === shown && "page", onclick: () => show(name) }, name, html("kbd", {}, `⇧${key}`));
  byId("tabs").replaceChildren(...Object.entries(VIEWS).map(tab));
  byId("view").replaceChildren(VIEWS[shown][1](page));
  (byId("view").querySelector("input") ?? byId("view")).focus();
  if (shown === "Annotate" && editor.item) editor.draw();
}

function reopen(item, word) {
  show("Annotate");
  editor.open(item, word);
}

function drawStatus() {
  const { project, counts, trainedOn, hasModel, isTraining, error } = page.status;
  document.title = `${project} · partwise`;
  byId("project").textContent = project;
  const model = trainedOn !== null ? `model from ${counted(trainedOn, "item")}` : hasModel ? "base model" : isTraining ? "training the first model" : "no model yet";
  const light = html("span", { class: isTraining ? "light busy" : "light", title: isTraining ? "Learning" : "Up to date" });
  byId("model").replaceChildren(`${(counts.accepted ?? 0).toLocaleString("en")} accepted · `, light, model);
  Object.assign(byId("failure"), { hidden: !error, textContent: `The model is not learning: ${error}.` });
}

async function refresh() {
  page.status = await ask("status").catch(() => page.status);
  drawStatus();
  if (page.status.hasModel || !page.status.isTraining) editor.begin();
}

addEventListener("keydown", (event) => {
  if (event.key === "Escape" && event.target.closest("main input, main select")) return byId("view").focus();
  if (!isForUs(event)) return;
  const key = keyOf(event);
  const view = Object.keys(VIEWS).find((name) => VIEWS[name][0] === key);
  if (view) show(view);
  if (view || (editor.node.isConnected && editor.press(key, event))) event.preventDefault();
});

byId("theme").addEventListener("click", () => {
  const root = document.documentElement;
  const isDark = (root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light")) === "dark";
  localStorage.setItem("partwise theme", (root.dataset.theme = isDark ? "light" : "dark"));
  byId("view").focus();
});
if (localStorage.getItem("partwise theme")) document.documentElement.dataset.theme = localStorage.getItem("partwise theme");

show("Annotate");
drawStatus();
await editor.start(page.status);
setInterval(refresh, 1000);
