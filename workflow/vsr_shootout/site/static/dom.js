// Building elements. Users' text only ever becomes text nodes and property values.
"use strict";

const byId = (id) => document.getElementById(id);

/** A string of the study's language with its {fields} filled in. {s} is the plural ending that goes with {n}. */
function t(key, values = {}) {
  const fields = { s: values.n === 1 ? "" : "s", ...values };
  return STRINGS[key].replace(/\{(\w+)\}/g, (_, name) => fields[name]);
}

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter(Boolean));
  return made;
}

function marker(method) {
  return element("i", { className: `marker ${method.marker}`, style: `--colour: ${method.colour}` });
}

/** `choices` are [value, text]. The first is selected unless `chosen` is among them. */
function fillSelect(select, choices, chosen) {
  select.replaceChildren(...choices.map(([value, text]) => new Option(text, value, false, value === chosen)));
}

/** Marks those of `buttons` for which `isOn` holds. */
function press(buttons, isOn) {
  for (const button of buttons) button.setAttribute("aria-pressed", isOn(button));
}
