// Documents' text reaches the page only through here, as text nodes. Nothing is ever parsed as HTML.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const button = (properties, ...children) => element("button", { type: "button", ...properties }, ...children);

export function removeButton(name, onclick) {
  return button({ className: "link quiet", ariaLabel: `Remove ${name}`, onclick }, "Remove");
}

export function tell(id, message, isError = false) {
  byId(id).replaceChildren(...[message].flat());
  byId(id).classList.toggle("error", isError);
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// How one part of the page tells the others of a change.
export const announce = (change) => document.dispatchEvent(new Event(change));
