// Reading the files: a search by words, and one open file.

import { button, byId, counted, element, tell } from "./elements.js";
import { postInScope, uploads } from "./scope.js";
import { Latest, post } from "./server.js";
import { holds, scrollToMark, showBlock } from "./text.js";

const searching = new Latest("searched");
const opening = new Latest("searched");
let shown;  // the block on show, with its `end` and its file's `length`

// Opens a file at the first of the marks. With `isAsked`, the user is taken there.
export function openFile(source, marks = [], { offset = marks[0]?.start ?? 0, isAsked = true } = {}) {
  opening.run(async (signal) => {
    shown = await textAround(source, offset, signal);
    const node = showBlock(shown, marks);
    node.tabIndex = 0;
    byId("opened").textContent = source;
    byId("text").replaceChildren(node);
    byId("earlier").hidden = shown.start === 0;
    byId("later").hidden = shown.end === shown.length;
    byId("viewer").hidden = false;
    if (marks.length) scrollToMark(node);
    else node.scrollTop = (node.scrollHeight * (offset - shown.start)) / (shown.end - shown.start);
    if (isAsked) node.focus();
  });
}

// A citation that opens its file.
export function citeButton(citation, source, marks) {
  const text = element("cite", { dir: "auto" }, citation);
  return button({ className: "link", onclick: () => openFile(source, marks) }, text);
}

// The server keeps no upload, so what it made of one is kept here. An index may change at any time.
async function textAround(source, offset, signal) {
  const upload = uploads.get(source);
  if (upload?.whole) return upload.whole;
  const block = await post("browse/text", { source, offset }, { uploads: upload ? [upload] : [], signal });
  if (upload && holds(block, { start: 0, end: block.length })) upload.whole = block;
  return block;
}

export function closeViewer() {
  searching.cancel();
  opening.cancel();
  tell("searched", "");
  byId("found").replaceChildren();
  byId("text").replaceChildren();
  byId("viewer").hidden = true;
}

function foundItem(passage) {
  const citation = [passage.source, passage.place].filter(Boolean).join(", ");
  return element("li", {}, citeButton(citation, passage.source, [passage]), showBlock(passage));
}

byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  tell("searched", "Searching…");
  searching.run(async (signal) => {
    const { passages } = await postInScope("browse/search", { words: byId("query").value }, signal);
    byId("found").replaceChildren(...passages.map(foundItem));
    const count = counted(passages.length, "passage");
    tell("searched", passages.length ? `${count}, best first.` : "No passage has those words.");
  });
});
byId("earlier").addEventListener("click", () => openFile(shown.source, [], { offset: shown.start }));
byId("later").addEventListener("click", () => openFile(shown.source, [], { offset: shown.end }));
