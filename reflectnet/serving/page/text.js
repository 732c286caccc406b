// Blocks of a file's text, and places in them.
//
// A block is {source, start, text}. A place is {start, end} in its file. Both count code points, as the server does,
// and a string's indices do not.

import { element } from "./elements.js";

const CONTEXT = 60;  // characters shown on each side of a place
// A letter or digit of a script that puts spaces between its words.
const IN_WORD = String.raw`[[\p{L}\p{M}\p{N}]--[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Thai}]]`;
// Neither between two of those, nor inside a number such as 3.5 or 3,000. Any other comma may end a cell.
const IN_NUMBER = String.raw`(?<=\d)\.\d|(?<=\d\.)\d|(?<=\d),\d{3}(?!\d)|(?<=\d,)\d{3}(?!\d)`;
const EDGE = String.raw`(?!(?<=${IN_WORD})${IN_WORD}|${IN_NUMBER})`;

const blocksByNode = new WeakMap();

export function showBlock(block, marks = []) {
  const node = element("blockquote", { className: "passage", dir: "auto" });
  let done = 0;
  for (const mark of marks) {
    const [from, to] = indicesOf(block, mark);
    node.append(block.text.slice(done, from), element("mark", {}, block.text.slice(from, to)));
    done = to;
  }
  node.append(block.text.slice(done));
  blocksByNode.set(node, block);
  return node;
}

export const passageOf = (answer) => ({ source: answer.source, start: answer.passage_start, text: answer.passage });
export const textAt = (block, place) => block.text.slice(...indicesOf(block, place));
export const wordsAt = (block, place) => textAt(block, place).replace(/\s+/g, " ").trim();
export const holds = (block, place) => block.start <= place.start && place.end <= block.start + lengthOf(block.text);

export function scrollToMark(node) {
  node.scrollTop = (node.querySelector("mark")?.offsetTop ?? 0) - node.clientHeight / 3;
}

// The place, marked in the words around it.
export function inContext(block, place) {
  const [from, to] = indicesOf(block, place);
  const before = block.text.slice(Math.max(from - CONTEXT, 0), from).split("\n").at(-1);
  const after = block.text.slice(to, to + CONTEXT).split("\n")[0];
  const [opening, ending] = [before, after].map((side) => (side.length === CONTEXT ? "…" : ""));
  const marked = element("mark", {}, block.text.slice(from, to));
  return element("span", { dir: "auto" }, opening, before, marked, after, ending);
}

// The sentences or table rows that a place touches.
export function sentencesAround(block, place) {
  const [from, to] = indicesOf(block, place);
  const sentences = new Intl.Segmenter("en", { granularity: "sentence" }).segment(block.text);
  const last = sentences.containing(to - 1);
  return block.text.slice(sentences.containing(from).index, last.index + last.segment.length).trim();
}

// Up to `limit` places that have these whole words, in all the blocks on the page. Each is {block, place}.
export function findWords(words, limit) {
  const literal = words.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s+");
  const pattern = new RegExp(`${EDGE}${literal}${EDGE}`, "giv");
  const found = new Map();  // a passage may be on the page twice
  for (const node of document.querySelectorAll(".passage")) {
    const block = blocksByNode.get(node);
    for (const match of block.text.matchAll(pattern)) {
      const place = placeOf(block, match.index, match.index + match[0].length);
      found.set(`${place.start} ${block.source}`, { block, place });
      if (found.size === limit) return [...found.values()];
    }
  }
  return [...found.values()];
}

// What is selected in a block, as {block, place}, grown to whole words.
export function selectedWords() {
  const selection = document.getSelection();
  if (selection.isCollapsed) return undefined;
  const range = selection.getRangeAt(0);
  const node = [...document.querySelectorAll(".passage")].find((passage) => passage.contains(range.startContainer));
  if (!node) return undefined;
  const block = blocksByNode.get(node);
  const before = new Range();
  before.setStart(node, 0);
  before.setEnd(range.startContainer, range.startOffset);
  const start = before.toString().length;
  const selected = block.text.slice(start, start + range.toString().length);
  if (!selected.trim()) return undefined;
  let from = start + selected.length - selected.trimStart().length;
  let to = start + selected.trimEnd().length;
  while (!isEdge(block.text, from)) from--;
  while (!isEdge(block.text, to)) to++;
  return { block, place: placeOf(block, from, to) };
}

function isEdge(text, index) {
  return Object.assign(new RegExp(EDGE, "yv"), { lastIndex: index }).test(text);
}

const lengthOf = (text) => [...text].length;

function placeOf(block, from, to) {
  const start = block.start + lengthOf(block.text.slice(0, from));
  return { start, end: start + lengthOf(block.text.slice(from, to)) };
}

function indicesOf({ start, text }, place) {
  return [place.start, place.end].map((offset) => {
    let index = 0;
    for (let seen = start; seen < offset && index < text.length; seen++) {
      index += text.codePointAt(index) > 0xffff ? 2 : 1;
    }
    return index;
  });
}
