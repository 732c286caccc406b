// The labels so far, and the commands that use them. They live in the browser's storage, which its tabs share.

import { announce, byId, counted, element, removeButton } from "./elements.js";
import { Latest, post } from "./server.js";

const STORE = "reflectnet-labels";
const FILE = "labels.jsonl";

const showingCommands = new Latest("teaching");

// Each entry is [key, label, whether its file is the index's].
const stored = () => JSON.parse(localStorage.getItem(STORE) ?? "[]");
const storedExcept = (unwanted) => stored().filter(([key]) => key !== unwanted);

function store(entries) {
  localStorage.setItem(STORE, JSON.stringify(entries));
  show();
}

// A later mark on the same question and files replaces the earlier one.
export const saveLabel = (key, label, isFromIndex) => store([...storedExcept(key), [key, label, isFromIndex]]);
export const hasLabel = (wanted) => stored().some(([key]) => key === wanted);

export function describe({ answers, evidence }) {
  return answers.flat().join(", ") || (evidence ? "the passage" : "no answer");
}

function show() {
  const entries = stored();
  byId("labels").hidden = !entries.length;
  byId("count").textContent = counted(entries.length, "label");
  byId("list").replaceChildren(...entries.toReversed().map(item));
  byId("where").textContent = whereToPut(entries);
  if (entries.length) showingCommands.run((signal) => showCommands(entries.length, signal));
  announce("labelschange");
}

function item([key, label], position) {
  function remove() {
    store(storedExcept(key));
    const removers = byId("list").querySelectorAll("button");
    (removers[Math.min(position, removers.length - 1)] ?? byId("question")).focus();
  }
  const files = label.kind === "none" ? [label.file, ...label.also_files] : [label.file];
  const answer = element("b", {}, describe(label));
  const text = element("span", { dir: "auto" }, `${label.question} `, answer, element("cite", {}, files.join(", ")));
  return element("li", {}, text, removeButton(label.question, remove));
}

// A label names its file as the index or the browser did.
function whereToPut(entries) {
  const origins = new Set(entries.map(([, , isFromIndex]) => Boolean(isFromIndex)));
  const indexed = "the folder where reflectnet index was run";
  let folder = origins.has(true) ? indexed : "the folder that you added the files or folders from";
  if (origins.size > 1) folder = `${indexed}, with a copy of the files that you added`;
  return `Kept in this browser. Download ${FILE}, and put it in ${folder}. There, this scores the model on them:`;
}

async function showCommands(count, signal) {
  const server = await post("browse/commands", {}, { signal });
  const predict = [`reflectnet predict ${FILE} --output replies.jsonl`, ...server.predict].join(" ");
  const evaluate = `reflectnet evaluate ${FILE} --predictions replies.jsonl --report report.html`;
  const teach = [`reflectnet teach ${FILE} --output taught-${count}`, ...server.teach].join(" ");
  const missing = server.labels_to_teach - count;
  byId("score-commands").replaceChildren(commandLine(predict), commandLine(evaluate));
  byId("teaching").textContent = missing > 0
    ? `With ${counted(missing, "more label")}, you can teach it. Mark right answers as well as wrong ones.`
    : "And this teaches a copy of it:";
  byId("teach-command").replaceChildren(missing > 0 ? "" : commandLine(teach));
}

// A browser would wrap the line after an option's dashes.
function commandLine(command) {
  const pieces = command.split(/(--\w+)/).map((piece) => (piece.startsWith("--") ? element("span", {}, piece) : piece));
  return element("pre", {}, ...pieces);
}

byId("download").addEventListener("click", () => {
  const lines = stored().map(([, label]) => `${JSON.stringify(label)}\n`);
  const href = URL.createObjectURL(new Blob(lines, { type: "application/jsonl" }));
  element("a", { href, download: FILE }).click();
});
byId("clear").addEventListener("click", () => {
  if (!confirm("Remove every label?")) return;
  store([]);
  byId("question").focus();
});
window.addEventListener("storage", show);
document.addEventListener("tokenchange", show);
show();
