// What a question is asked of: the uploads or else the index, and of those, the ticked files and folders.

import { announce, byId, counted } from "./elements.js";
import { health, post } from "./server.js";

const NAMED = 3;  // more files than this are only counted

export const uploads = new Map();  // by name, which in a folder is the path from that folder on
export const ticked = new Set();  // a folder's path ends in its slash

export const isUnder = (path, other) => path === other || (/[\\/]$/.test(other) && path.startsWith(other));
const isAsked = (path) => !ticked.size || [...ticked].some((other) => isUnder(path, other));
export const askedUploads = () => [...uploads.values()].filter(({ name }) => isAsked(name));

export function changeScope(edit) {
  edit();
  showScope();
  announce("scopechange");
}

// A request about the files that are asked.
export async function postInScope(path, fields, signal) {
  if (uploads.size) return post(path, fields, { uploads: askedUploads(), signal });
  if (!health.index) throw new Error("Add or drop a file first. This server has no index.");
  // Without "./", a relative path would also name any other that ends in it.
  const within = [...ticked].map((name) => (/^([\\/]|[a-z]:)/i.test(name) ? name : `./${name}`));
  return post(path, { ...fields, within }, { signal });
}

// The first files whose paths hold this text, as {files, count}.
export async function listFiles(name, signal) {
  if (!uploads.size && health.index) return post("browse/files", { name }, { signal });
  const files = [...uploads.keys()].filter((path) => path.toLowerCase().includes(name.toLowerCase())).sort();
  return { files, count: files.length };
}

export async function firstAskedFile() {
  const { files } = await listFiles([...ticked][0] ?? "");
  return files.find(isAsked);
}

function showScope() {
  const names = ticked.size ? [...ticked] : [...uploads.keys()];
  const asked = names.length > NAMED ? counted(names.length, ticked.size ? "ticked item" : "file") : names.join(", ");
  const withNone = health.index ? "Asking the index. Or drop files or a folder here." : "Drop files or a folder here.";
  byId("asking").textContent = names.length ? `Asking ${ticked.size ? "only " : ""}${asked}` : withNone;
  byId("ask-all").hidden = !ticked.size;
  byId("forget").hidden = !uploads.size;
}

function startAgain(edit) {
  changeScope(edit);
  byId("question").focus();  // the button that was pressed is gone
}

byId("ask-all").addEventListener("click", () => startAgain(() => ticked.clear()));
byId("forget").addEventListener("click", () => startAgain(() => [uploads, ticked].forEach((names) => names.clear())));
showScope();
