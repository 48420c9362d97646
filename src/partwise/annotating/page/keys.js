// Actions that have both a button and a key.

import { classes, html } from "./dom.js";

// With an Arabic or Cyrillic layout, a key counts as the Latin letter or digit in its place.
export function keyOf(event) {
  const place = /^(?:Key|Digit)(\w)$/.exec(event.code)?.[1];
  const isOwn = /^[a-z0-9]$/i.test(event.key) || !place;
  const key = isOwn ? event.key : place;
  return key.length === 1 ? (event.shiftKey ? key.toUpperCase() : key.toLowerCase()) : key;
}

// Fields keep all their keys, and buttons and links keep those that press them.
export function isForUs(event) {
  if (event.altKey || event.ctrlKey || event.metaKey || document.querySelector("dialog[open]")) return false;
  if (event.target.closest("input, select")) return false;
  return !(event.target.closest("button, a") && ["Enter", " "].includes(event.key));
}

export function button(action) {
  const attributes = { class: classes("action", action.style), onclick: action.run, disabled: action.isOff };
  const shown = action.shown ?? action.key;
  return html("button", attributes, action.mark, html("bdi", {}, action.name), shown && html("kbd", {}, shown));
}
