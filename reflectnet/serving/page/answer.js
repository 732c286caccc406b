// An answer, marked in its passage, with its citation and confidence. Or else why there is none, and where to look.

import { button, byId, element } from "./elements.js";
import { isQuoted, markOpposite, markRight, OPPOSITES } from "./marking.js";
import { passageOf, scrollToMark, showBlock } from "./text.js";
import { citeButton, openFile } from "./viewer.js";

const TITLES = { yes: "Yes", no: "No", long_only: "This passage" };
const REASONS = { unsure: "Not sure", not_found: "Not found", conflict: "The files disagree" };

export function showAnswer(reply) {
  const best = reply.best_guess ?? reply;
  const noticed = notices(reply).map((text) => element("p", { className: "notice" }, text));
  byId("answer").replaceChildren(...(reply.reason ? abstention(reply, noticed) : [candidate(reply, "h2"), ...noticed]));

  const folds = [];
  if (reply.reason !== "not_found" && best.runners_up.length) {
    folds.push(fold("Other candidates", ...best.runners_up.map((answer) => candidate(answer, "h3"))));
  }
  if (!reply.reason && reply.closest.length) folds.push(fold("Closest passages", pointers(reply.closest)));
  byId("more").replaceChildren(...folds);

  byId("answer").querySelectorAll(".passage").forEach(scrollToMark);
  const opened = reply.reason === "not_found" ? reply.closest[0] : best;
  if (opened?.answers.length) openFile(opened.source, opened.answers, { isAsked: false });
}

function abstention(reply, noticed) {
  const parts = [element("h2", {}, REASONS[reply.reason]), element("p", { id: "why" }, whyNot(reply)), ...noticed];
  if (reply.reason === "conflict") return [...parts, pointers(reply.disagreeing)];
  if (reply.reason === "unsure") {
    parts.push(element("div", { id: "guess" }, candidate(reply.best_guess, "h3", "Best guess: ")));
  }
  if (reply.closest.length) parts.push(element("h3", {}, "Closest passages (not answers)"), pointers(reply.closest));
  return parts;
}

// The cause, and the next step.
function whyNot(reply) {
  if (reply.reason === "conflict") return "Each answers it differently. Tick one under Files to ask only that.";
  if (reply.reason === "not_found") {
    const read = reply.read_in_part ? "None of the likeliest passages seems" : "Nothing in the files seems";
    return `${read} to answer it. Ask in the words that the files would use, or search for them.`;
  }
  const cause = reply.threshold === null
    ? "The best guess is of a kind that the model has not got right often enough."
    : `The best guess has ${confidence(reply)}, and needs ${reply.threshold.toFixed(2)}.`;
  const isYesOrNo = reply.best_guess.type in OPPOSITES;
  const kind = isYesOrNo ? " A yes or no is the model's least reliable reply, so it is held to more." : "";
  return `${cause}${kind} Check it against its passage, and mark it if it is right.`;
}

function candidate(answer, level, prefix = "") {
  const title = element(level, { dir: "auto" }, prefix, TITLES[answer.type] ?? answer.text);
  const meter = element("meter", { value: answer.confidence, ariaHidden: "true" });
  const sureness = element("span", { className: "confidence" }, meter, confidence(answer));
  const heading = element("div", { className: "heading" }, title, sureness);
  const passage = showBlock(passageOf(answer), isQuoted(answer) ? answer.answers : []);
  const citation = citeButton(answer.citation, answer.source, answer.answers);
  return element("article", {}, heading, passage, labelledRow(answer), citation, verdicts(answer, "✓ Right"));
}

// Each has its citation first, and no title, mark or meter, so that none looks like an answer.
function pointers(answers) {
  const items = answers.map((answer) => {
    const isPassage = answer.type === "long_only";
    const citation = citeButton(`${answer.citation}, ${confidence(answer)}`, answer.source, answer.answers);
    const says = isPassage ? "" : element("p", { className: "says", dir: "auto" }, `Says: ${answer.text}`);
    const buttons = verdicts(answer, isPassage ? "This passage answers it" : "This one is right");
    return element("li", {}, citation, says, showBlock(passageOf(answer)), labelledRow(answer), buttons);
  });
  return element("ol", { className: "pointers" }, ...items);
}

// They stand beside what they judge, so none can be pressed while that is folded away.
function verdicts(answer, title) {
  const line = element("div", { className: "line verdicts" }, verdict("right", title, () => markRight(answer)));
  if (answer.type in OPPOSITES) {
    line.append(verdict("opposite", `It says ${OPPOSITES[answer.type]}`, () => markOpposite(answer)));
  }
  return line;
}

function verdict(className, title, mark) {
  const made = button({ className, ariaPressed: "false" }, title);
  made.addEventListener("click", () => {
    mark();
    made.ariaPressed = "true";
  });
  return made;
}

function labelledRow(answer) {
  return answer.labelled_row ? element("p", { className: "row", dir: "auto" }, answer.labelled_row) : "";
}

function confidence(answer) {
  return `confidence ${answer.confidence.toFixed(2)}${answer.calibrated ? "" : " (not calibrated)"}`;
}

function notices(reply) {
  return [
    ...(reply.notices ?? []),
    reply.question_cut && "The question is too long, and only part of it was read. Ask it in one sentence.",
    reply.meaning_incomplete && "Some files were searched by their words alone. Run reflectnet index for meaning.",
  ].filter(Boolean);
}

const fold = (title, ...children) => element("details", {}, element("summary", {}, title), ...children);
