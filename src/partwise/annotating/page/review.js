// The labels that an audit doubts.

import { ask } from "./api.js";
import { counted, html, toast } from "./dom.js";

const COLUMNS = { upos: "tag", xpos: "XPOS", deprel: "relation" };

export function reviewView({ reopen }) {
  const node = html("section", { class: "card" });

  const row = (each) =>
    html(
      "li",
      {},
      html(
        "button",
        { class: "row finding", onclick: () => reopen(each.item, each.word) },
        html(
          "span",
          {},
          each.column !== "label" && [html("b", {}, html("bdi", {}, each.text)), ` has the ${COLUMNS[each.column] ?? each.column} `],
          html("bdi", { class: "tag flagged" }, each.given),
          " where the model expects ",
          html("bdi", { class: "tag accepted" }, each.expected),
        ),
        html("span", { class: "text", dir: "auto" }, each.sentence),
      ),
    );

  async function load(body) {
    const audit = await ask("audit", body).catch((error) => toast(error.message));
    if (!audit) return;
    const name = audit.isRunning ? "Checking…" : audit.hasRun ? "Check again" : "Check my annotation";
    const hadFocus = node.contains(document.activeElement);
    node.replaceChildren(
      html("h2", {}, "Likely errors"),
      html("p", { class: "hint" }, "Each fifth of the accepted items is judged by a model that learned from the rest. The model is often the one that is wrong, so read before you change."),
      html("button", { class: "action primary", disabled: audit.isRunning, onclick: () => load({}) }, name),
      audit.error ? html("p", { class: "banner" }, audit.error) : "",
      audit.hasRun && !audit.error ? html("p", { class: "hint" }, `${counted(audit.findings.length, "finding")}, likeliest first.`) : "",
      html("ul", { class: "rows" }, audit.findings.map(row)),
    );
    if (hadFocus) node.closest("main").focus();
    if (audit.isRunning) setTimeout(() => node.isConnected && load(), 1000);
  }

  load();
  return node;
}
