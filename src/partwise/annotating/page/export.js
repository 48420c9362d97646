// Downloads of the data and of the model.

import { request } from "./api.js";
import { counted, html, toast } from "./dom.js";

const NAMES = {
  conllu: "CoNLL-U",
  jsonl: "JSON Lines",
  json: "JSON",
  doccano: "doccano",
  prodigy: "Prodigy",
  "label-studio": "Label Studio",
  columns: "Columns",
  huggingface: "Hugging Face",
  sheet: "CSV",
};

async function download(path, name) {
  try {
    const response = await request(path);
    const href = URL.createObjectURL(await response.blob());
    html("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
    const warning = decodeURIComponent(response.headers.get("Partwise-Warning"));
    if (warning) toast(`${warning}.`);
  } catch (error) {
    toast(error.message);
  }
}

export function exportView({ status }) {
  const link = (name, path, file) => html("button", { class: "action", onclick: () => download(path, file) }, name);
  const formats = Object.entries(status.formats).map(([format, ending]) => link(NAMES[format], `data?format=${format}`, status.project + ending));
  const model = status.trainedOn === null ? "There is no model from this project yet." : `It has learned from ${counted(status.trainedOn, "item")}.`;
  return html(
    "section",
    { class: "columns" },
    html(
      "div",
      { class: "card" },
      html("h2", {}, "Data"),
      html("p", {}, `${counted(status.counts.accepted ?? 0, "accepted item")}, with only the labels that a person confirmed.`),
      html("div", { class: "actions" }, formats),
      html("p", { class: "hint" }, "For other formats: ", html("code", {}, "partwise annotate PROJECT --export OUT --to NAME")),
    ),
    html(
      "div",
      { class: "card" },
      html("h2", {}, "Model"),
      html("p", {}, model, status.isTraining && " A newer one is on its way."),
      html("div", { class: "actions" }, status.trainedOn !== null && link("Model file", "model", `${status.project}.pw`)),
      html("p", { class: "hint" }, "To use it: ", html("code", {}, "partwise predict MODEL.pw FILE")),
    ),
  );
}
