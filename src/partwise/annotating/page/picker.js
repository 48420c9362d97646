// A dialog for choosing a label or typing a new one.

import { byId, classes, html } from "./dom.js";

const MOST_SHOWN = 60;

function matching(labels, typed) {
  const rank = (label) => (label === typed ? 0 : label.toLowerCase() === typed.toLowerCase() ? 1 : label.toLowerCase().startsWith(typed.toLowerCase()) ? 2 : 3);
  const parts = typed.toLowerCase().split(/[|\s]+/);
  const found = labels.filter((label) => parts.every((part) => label.toLowerCase().includes(part)));
  return found.sort((one, other) => rank(one) - rank(other)).slice(0, MOST_SHOWN);
}

// Resolves to {text} for a label, {action} for one of the `extras`, or null.
// With `isFree`, the field starts with `current` and is edited; otherwise typing narrows the list.
export function pick({ title, hint = "", labels = [], current = "", isFree = false, extras = [] }) {
  const dialog = byId("picker");
  return new Promise((resolve) => {
    let options = [];
    let active = 0;
    const list = html("ul", { role: "listbox", id: "options" });
    const field = html("input", { type: "text", dir: "auto", autocomplete: "off", spellcheck: "false", "aria-labelledby": "picking", "aria-controls": "options", oninput: update, onkeydown: onKey });

    function close(result) {
      dialog.close();
      resolve(result);
    }

    function update() {
      const typed = field.value.trim();
      options = matching(labels, typed).map((text) => ({ text, name: text }));
      if (typed && !labels.includes(typed)) {
        const own = { text: typed, name: isFree ? typed : `Add the new label “${typed}”` };
        options = isFree ? [own, ...options] : [...options, own];
      }
      active = typed ? 0 : Math.max(options.findIndex((option) => option.text === current), 0);
      draw();
    }

    function draw() {
      const row = (option, at) =>
        html("li", { role: "option", "aria-selected": String(at === active), class: classes(option.text === current && "current"), onclick: () => close(option) }, html("bdi", {}, option.name));
      list.replaceChildren(...options.map(row));
      list.children[active]?.scrollIntoView({ block: "nearest" });
    }

    function onKey(event) {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      const extra = extras.find((each) => each.key === event.key && event.ctrlKey);
      if (event.isComposing || !(step || extra || event.key === "Enter")) return;
      event.preventDefault();
      event.stopPropagation();
      if (extra) close(extra);
      else if (!step) close(options[active] ?? null);
      else if (options.length) {
        active = (active + step + options.length) % options.length;
        draw();
      }
    }

    const extraButton = (each) => html("button", { class: "action", onclick: () => close(each) }, each.name, html("kbd", {}, `Ctrl ${each.shown}`));
    const cancel = html("button", { class: "action quiet", onclick: () => close(null) }, "Cancel", html("kbd", {}, "Esc"));
    dialog.replaceChildren(html("h2", { id: "picking" }, title), hint ? html("p", { class: "hint" }, hint) : "", field, list, html("div", { class: "actions" }, extras.map(extraButton), cancel));
    dialog.oncancel = () => resolve(null);
    dialog.showModal();
    field.value = isFree ? current : "";
    field.focus();
    field.select();
    update();
  });
}
