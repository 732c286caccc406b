// Files and folders that are chosen or dropped. They add up, and one of the same name is replaced.

import { byId, counted, tell } from "./elements.js";
import { changeScope, ticked, uploads } from "./scope.js";
import { post } from "./server.js";

// A file that was named is always sent. Of a folder's, the server says which it reads.
async function add(finding) {
  try {
    const found = await finding;
    const inFolders = found.map(({ name }) => name).filter((name) => name.includes("/"));
    const readable = new Set(inFolders.length ? (await post("browse/readable", { names: inFolders })).names : []);
    const added = found.filter(({ name }) => !name.includes("/") || readable.has(name));
    changeScope(() => {
      for (const upload of added) uploads.set(upload.name, upload);
      if (added.length) ticked.clear();
    });
    const leftOut = found.length - added.length;
    if (leftOut) tell("status", `Left out ${counted(leftOut, "file")}: hidden, of installed packages, or of a format that is not read.`);
    else if (!found.length) tell("status", "That folder is empty.");
    byId("question").focus();
  } catch (error) {
    tell("status", error.message, true);
  }
}

async function filesUnder(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [{ name: entry.fullPath.slice(1), file }];
  }
  const reader = entry.createReader();
  const found = [];
  let entries;
  do {  // a browser gives a folder's entries a hundred at a time
    entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    found.push(await Promise.all(entries.map(filesUnder)));
  } while (entries.length);
  return found.flat(2);
}

// The items can be read only while the event lasts, so that comes before any waiting.
async function dropped(items) {
  const findings = [...items].filter((item) => item.kind === "file").map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesUnder(entry) : asUpload(item.getAsFile());
  });
  return (await Promise.all(findings)).flat();
}

const asUpload = (file) => ({ name: file.webkitRelativePath || file.name, file });

for (const id of ["files", "folder"]) {
  byId(`add-${id}`).addEventListener("click", () => byId(id).click());
  byId(id).addEventListener("change", () => {
    add([...byId(id).files].map(asUpload));
    byId(id).value = "";  // so that the same file, once edited, can be chosen again
  });
}

for (const kind of ["dragover", "dragleave", "drop"]) {
  window.addEventListener(kind, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", kind === "dragover");
    if (kind === "drop") add(dropped(event.dataTransfer.items));
  });
}
