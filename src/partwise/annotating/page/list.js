// The items that have been seen, to search and reopen.

import { ask } from "./api.js";
import { counted, html, toast } from "./dom.js";

const STATUSES = { "": "All", accepted: "Accepted", flagged: "Flagged", skipped: "Skipped", open: "Open" };

export function listView({ reopen }) {
  const rows = html("ul", { class: "rows" });
  const total = html("p", { class: "hint" });
  const more = html("button", { class: "action", hidden: true, onclick: () => load(rows.children.length) }, "Show more");
  const query = html("input", { type: "search", dir: "auto", placeholder: "Search words and labels", "aria-label": "Search", oninput: () => load(0) });
  const options = Object.entries(STATUSES).map(([value, name]) => html("option", { value }, name));
  const status = html("select", { "aria-label": "Status", onchange: () => load(0) }, options);
  let latest = 0;

  const row = (item) =>
    html(
      "li",
      {},
      html(
        "button",
        { class: "row", onclick: () => reopen(item.id) },
        html("span", { class: `tag ${item.status}` }, STATUSES[item.status]),
        html("span", { class: "text", dir: "auto" }, item.text),
        item.labels.map((label) => html("bdi", { class: "tag" }, label)),
      ),
    );

  async function load(start) {
    const mine = ++latest;
    const search = new URLSearchParams({ query: query.value, status: status.value, start });
    const found = await ask(`list?${search}`).catch((error) => toast(error.message));
    if (!found || mine !== latest) return;
    if (!start) rows.replaceChildren();
    rows.append(...found.items.map(row));
    total.textContent = `${counted(found.total, "item")}. Tab goes through them, Enter opens one, and Esc leaves the search box.`;
    more.hidden = rows.children.length >= found.total;
  }

  load(0);
  return html("section", { class: "card" }, html("div", { class: "filters" }, query, status), total, rows, more);
}
