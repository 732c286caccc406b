// The files as a tree, in which they are ticked, opened and removed.

import { button, byId, counted, element, removeButton, tell } from "./elements.js";
import { changeScope, isUnder, listFiles, ticked, uploads } from "./scope.js";
import { health, Latest } from "./server.js";
import { openFile } from "./viewer.js";

const listing = new Latest("unlisted");
let isTicking = false;  // the tree then stays as it is, and so keeps the focus

function showLibrary() {
  byId("library").hidden = !uploads.size && !health.index;
  listing.run(async (signal) => {
    const { files, count } = await listFiles(byId("filter").value, signal);
    byId("tree").replaceChildren(branch(files, ""));
    showTicks();
    const unlisted = count - files.length;
    const more = unlisted ? `And ${counted(unlisted, "more file")}. Find one by its name.` : "";
    tell("unlisted", count ? more : "No file has that name.");
  });
}

// `paths` all begin with `above`.
function branch(paths, above) {
  const byChild = Map.groupBy(paths, (path) => firstStep(path, above));
  const items = [...byChild].map(([child, below]) => (below[0] === child ? file(child, above) : folder(below, above)));
  return element("ul", {}, ...items);
}

const firstStep = (path, above) => above + path.slice(above.length).match(/[^\\/]*[\\/]?/)[0];

// Folders that hold nothing but one another share a line.
function folder(paths, above) {
  const isShared = (step) => paths.every((path) => path !== step && isUnder(path, step));
  let path = above;
  while (isShared(firstStep(paths[0], path))) path = firstStep(paths[0], path);
  const line = element("label", { dir: "auto" }, tickBox(path), path.slice(above.length));
  return element("li", {}, line, branch(paths, path));
}

function file(path, above) {
  const opener = button({ className: "link", dir: "auto", onclick: () => openFile(path) }, path.slice(above.length));
  const remover = uploads.has(path) ? removeButton(path, () => remove(path)) : "";
  return element("li", {}, element("div", {}, tickBox(path), opener, remover));
}

function tickBox(path) {
  const box = element("input", { type: "checkbox", value: path, ariaLabel: `Ask only ${path}` });
  box.addEventListener("change", () => {
    isTicking = true;
    changeScope(() => {
      for (const other of ticked) if (isUnder(other, path)) ticked.delete(other);
      if (box.checked) ticked.add(path);
    });
    isTicking = false;
  });
  return box;
}

// What lies under a ticked folder goes with it.
function showTicks() {
  for (const box of byId("tree").querySelectorAll("input")) {
    box.checked = [...ticked].some((path) => isUnder(box.value, path));
    box.disabled = box.checked && !ticked.has(box.value);
  }
}

function remove(name) {
  changeScope(() => {
    uploads.delete(name);
    const left = [...uploads.keys()];
    for (const path of ticked) if (!left.some((other) => isUnder(other, path))) ticked.delete(path);
  });
  byId(uploads.size ? "filter" : "question").focus();
}

byId("filter").addEventListener("input", showLibrary);
document.addEventListener("scopechange", () => (isTicking ? showTicks() : showLibrary()));
document.addEventListener("tokenchange", showLibrary);
showLibrary();
