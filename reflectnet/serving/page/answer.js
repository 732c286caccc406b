// An answer, marked in its passage, with its citation and confidence. Or else why there is none, and where to look.

import { byId, element } from "./elements.js";

const AROUND = 50_000;  // characters of a long document that are shown on each side of its answer

export const isQuoted = (answer) => ["single_span", "multi_span"].includes(answer.type);

// Returns the blocks of text on show, in which the right words can be selected.
export function showAnswer(reply) {
  const best = reply.best_guess ?? reply;
  const guesses = best.answers.length ? [best, ...best.runners_up] : [];
  const blocks = guesses.map((guess) => block(guess, guess.passage, guess.passage_start));
  const articles = guesses.map((guess, at) => article(guess, blocks[at].node, guess === reply ? "h2" : "h3"));
  const isGiven = reply.answers.length > 0;
  const first = isGiven ? articles.shift() : abstention(reply);
  const pointed = isGiven ? [] : reply.reason === "conflict" ? reply.disagreeing : reply.closest;
  const pointedBlocks = pointed.map((answer) => block({ source: answer.source }, answer.passage));  // with no mark
  const pointers = pointed.length ? [whereToLook(reply, pointed, pointedBlocks)] : [];
  const noticed = notices(reply).map((text) => element("p", { className: "notice" }, text));
  byId("answer").replaceChildren(first, ...pointers, ...noticed);
  blocks.push(...pointedBlocks);

  byId("more").replaceChildren();
  if (articles.length) byId("more").append(fold(isGiven ? "Other candidates" : "Best guesses", ...articles));
  if (guesses.length) {
    const whole = wholeText(best, reply.extracted[best.source]);
    const folded = fold(`${whole.isCut ? "More" : "All"} of ${best.source}`, whole.node);
    folded.addEventListener("toggle", () => scrollToMark(whole.node));
    byId("more").append(folded);
    blocks.push(whole);
    scrollToMark(blocks[0].node);
  }
  return blocks;
}

function abstention(reply) {
  const heading = element("div", { className: "heading" }, element("h2", {}, "No answer"));
  return element("article", {}, heading, element("p", { className: "quiet" }, whyNot(reply)));
}

function whyNot(reply) {
  if (reply.reason === "conflict") return "Two files answer it differently.";
  if (reply.reason === "not_found") return "Nothing that was read seems to answer the question.";
  if (reply.threshold === null) return "The best guess is of a kind that the model has not got right often enough.";
  return `The best guess has ${confidence(reply)}, and needs ${reply.threshold.toFixed(2)}.`;
}

// Each has its citation first, and no title, mark or meter, so that none looks like an answer.
function whereToLook(reply, answers, blocks) {
  const items = answers.map((answer, index) => {
    const citation = element("cite", {}, `${answer.citation}, ${confidence(answer)}`);
    const says = answer.type === "long_only" ? [] : [element("p", { dir: "auto" }, `Says: ${answer.text}`)];
    return element("li", {}, citation, ...says, blocks[index].node, ...labelledRows(answer));
  });
  const title = reply.reason === "conflict" ? "The files that disagree" : "Closest passages (not answers)";
  return element("section", { className: "pointers" }, element("h3", {}, title), element("ol", {}, ...items));
}

function article(answer, passage, level) {
  const titles = { yes: "Yes", no: "No", long_only: "This passage" };
  const title = element(level, { dir: "auto" }, titles[answer.type] ?? answer.text);
  const meter = element("meter", { value: answer.confidence, ariaHidden: "true" });
  const sureness = element("span", { className: "confidence" }, meter, confidence(answer));
  const heading = element("div", { className: "heading" }, title, sureness);
  return element("article", {}, heading, passage, ...labelledRows(answer), element("cite", {}, answer.citation));
}

function labelledRows(answer) {
  return answer.labelled_row ? [element("p", { className: "row", dir: "auto" }, answer.labelled_row)] : [];
}

function confidence(answer) {
  return `confidence ${answer.confidence.toFixed(2)}${answer.calibrated ? "" : " (not calibrated)"}`;
}

function notices(reply) {
  const isMissed = ["unsure", "not_found"].includes(reply.reason);
  return [
    ...(reply.notices ?? []),
    reply.question_cut && "The question is too long, and only part of it was read. Ask it in one sentence.",
    reply.meaning_incomplete && "Some files were searched by their words alone. `reflectnet index` adds their meaning.",
    reply.read_in_part && isMissed && "Only the likeliest passages were read. Try other words.",
  ].filter(Boolean);
}

const fold = (title, ...children) => element("details", {}, element("summary", {}, title), ...children);

// `text` begins at `offset` of its document. The server counts code points, and a string's indices do not.
function block(answer, text, offset) {
  const node = element("blockquote", { className: "passage", dir: "auto" });
  let done = 0;
  for (const span of isQuoted(answer) ? answer.answers : []) {
    const [start, end] = [span.start, span.end].map((points) => indexOf(text, points - offset));
    node.append(text.slice(done, start), element("mark", {}, text.slice(start, end)));
    done = end;
  }
  node.append(text.slice(done));
  return { node, text, source: answer.source };
}

function wholeText(answer, text) {
  const from = Math.max(answer.answers[0].start - AROUND, 0);
  const part = text.slice(indexOf(text, from), indexOf(text, answer.answers.at(-1).end + AROUND));
  return { ...block(answer, part, from), isWhole: true, isCut: part.length < text.length };
}

function indexOf(text, points) {
  let index = 0;
  for (let seen = 0; seen < points && index < text.length; seen++) index += text.codePointAt(index) > 0xffff ? 2 : 1;
  return index;
}

function scrollToMark(node) {
  node.scrollTop = (node.querySelector("mark")?.offsetTop ?? 0) - node.clientHeight / 2;
}
