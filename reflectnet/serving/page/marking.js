// From a verdict on an answer, or from words in any file, to a label that records the place.

import { button, byId, element, tell } from "./elements.js";
import { describe, hasLabel, saveLabel } from "./labels.js";
import { askedUploads, firstAskedFile, ticked, uploads } from "./scope.js";
import { findWords, holds, inContext, passageOf, selectedWords, sentencesAround, textAt, wordsAt } from "./text.js";

const MAX_CHOICES = 20;
export const OPPOSITES = { yes: "no", no: "yes" };

let asked;  // the question on show: {question, key, cited, isFromIndex}
let selected;  // {block, place}
let quoted;  // the words that its label has so far: {source, places}

export const isQuoted = (answer) => ["single_span", "multi_span"].includes(answer.type);

export function startMarking(question, reply) {
  const best = reply.best_guess ?? reply;
  const answers = [best, ...best.runners_up, ...reply.closest, ...reply.disagreeing];
  const cited = [...new Set(answers.map((answer) => answer.source))].filter(Boolean);
  const names = uploads.size ? askedUploads().map(({ name }) => name) : [...ticked];
  asked = { question, key: JSON.stringify([question, names.sort()]), cited, isFromIndex: !uploads.size };
  selected = undefined;
  byId("none").textContent = askedUploads().length === 1 ? "The file has no answer" : "None of my files has it";
  byId("marking").reset();
  byId("marking").hidden = false;
  forgetMark();
}

export function stopMarking() {
  asked = undefined;
  byId("marking").hidden = true;
}

export function markRight(answer) {
  const passage = passageOf(answer);
  if (isQuoted(answer)) markWords(passage, answer.answers);
  else markPassage(passage, answer.answers[0], answer.type in OPPOSITES ? answer.type : undefined);
}

export const markOpposite = (answer) => markPassage(passageOf(answer), answer.answers[0], OPPOSITES[answer.type]);

// The kind is stated, or a table's cell that says "No" would be taken for the reply no.
function markWords(block, places) {
  const texts = places.map((place) => wordsAt(block, place));
  const evidence = sentencesAround(block, { start: places[0].start, end: places.at(-1).end });
  const answer = texts.length > 1 ? { kind: "several", answers: [texts] } : { kind: "span", answers: texts };
  mark(block.source, { ...answer, evidence, starts: places.map((place) => place.start) });
  quoted = { source: block.source, places };
}

function markPassage(block, place, yesOrNo) {
  const answer = yesOrNo ? { kind: "yes-no", answers: [yesOrNo] } : { kind: "passage", answers: [] };
  mark(block.source, { ...answer, evidence: textAt(block, place), starts: [place.start] });
}

// The other files that were cited go with it, so that `teach` meets the same wrong guesses.
function mark(file, fields) {
  const others = asked.cited.filter((other) => other !== file);
  const label = { question: asked.question, file, also_files: others, ...fields };
  forgetMark();
  saveLabel(asked.key, label, asked.isFromIndex);
  tell("marked", `Marked: ${describe(label)}`);
}

function forgetMark() {
  quoted = undefined;
  tell("marked", "");
  tell("corrected", "");
  byId("choices").replaceChildren();
  for (const verdict of document.querySelectorAll(".verdicts button")) verdict.ariaPressed = "false";
}

function correct({ block, place }) {
  const kind = byId("kind").value;
  if (kind === "part") {
    const earlier = quoted?.places ?? [];
    if (quoted?.source !== block.source || !earlier.every((other) => holds(block, other))) {
      return tell("corrected", "Save the answer's first part, and take the others from the same file.", true);
    }
    const apart = earlier.filter((other) => other.end <= place.start || place.end <= other.start);
    markWords(block, [...apart, place].sort((one, other) => one.start - other.start));
  } else if (kind === "span") {
    markWords(block, [place]);
  } else {
    markPassage(block, place, kind in OPPOSITES ? kind : undefined);
  }
  tell("corrected", [`Saved in ${block.source}: `, inContext(block, place)]);
}

function offer(matches) {
  const items = matches.slice(0, MAX_CHOICES).map((match) => {
    function choose() {
      correct(match);
      byId("words").focus();
    }
    const file = element("cite", {}, match.block.source);
    return element("li", {}, button({ onclick: choose }, inContext(match.block, match.place), file));
  });
  const orSelect = matches.length > MAX_CHOICES ? ", or select the words if it is not among these" : "";
  tell("corrected", `Those words are in several places. Choose the one that you mean${orSelect}.`);
  byId("choices").replaceChildren(...items);
  byId("choices").querySelector("button").focus();
}

byId("marking").addEventListener("submit", (event) => {
  event.preventDefault();
  byId("choices").replaceChildren();
  const words = byId("words").value.trim();
  if (selected && wordsAt(selected.block, selected.place) === words) return correct(selected);
  const matches = words ? findWords(words, MAX_CHOICES + 1) : [];
  if (matches.length === 1) return correct(matches[0]);
  if (matches.length) return offer(matches);
  tell("corrected", "Those words are in no passage on this page. Search for them, or open their file.", true);
});

byId("none").addEventListener("click", async () => {
  const file = asked.cited[0] ?? (await firstAskedFile());
  if (file) mark(file, { kind: "none", answers: [] });
  else tell("marked", "There is no file to label.", true);
});

// Kept as it changes, since a tap on a button ends a phone's selection.
document.addEventListener("selectionchange", () => {
  const words = asked && selectedWords();
  if (!words) return;
  selected = words;
  byId("words").value = wordsAt(selected.block, selected.place);
});
byId("words").addEventListener("input", () => (selected = undefined));
document.addEventListener("labelschange", () => asked && !hasLabel(asked.key) && forgetMark());
