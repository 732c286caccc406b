// Requests to the server, and its token.

import { announce, byId, tell } from "./elements.js";

const TOKEN_STORE = "reflectnet-token";

export const health = await fetch("health").then((response) => response.json());

// `uploads` each have a `name` and a `file`. With any, the request is a form.
export async function post(path, fields, { uploads = [], signal } = {}) {
  if (uploads.reduce((sum, { file }) => sum + file.size, 0) > health.max_bytes) {
    throw new Error(`The files are over the limit of ${health.max_bytes / 1e6} MB. Tick fewer, or index them.`);
  }
  const body = uploads.length ? asForm(fields, uploads) : JSON.stringify(fields);
  const headers = health.token ? { Authorization: `Bearer ${byId("token").value.replace(/[^!-~]/g, "")}` } : {};
  const response = await fetch(path, { method: "POST", body, headers, signal }).catch(() => {
    throw new Error(`The server cannot be reached${uploads.length ? ", or a file has changed: add it again" : ""}.`);
  });
  if (response.status === 401) {
    byId("token").focus();
    throw new Error("The token is missing or wrong.");
  }
  const reply = await response.json().catch(() => null);
  signal?.throwIfAborted();
  if (!response.ok || !reply) throw new Error(reply?.detail ?? `The server failed, with status ${response.status}.`);
  return reply;
}

function asForm(fields, uploads) {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) form.append(name, value);
  for (const { name, file } of uploads) form.append("files", file, name);
  return form;
}

// Runs one piece of work at a time, so that a slow reply never replaces a later one. Errors go to a status line.
export class Latest {
  #controller = new AbortController();

  constructor(statusId) {
    this.statusId = statusId;
  }

  cancel() {
    this.#controller.abort();
  }

  async run(work) {
    this.cancel();
    this.#controller = new AbortController();
    const { signal } = this.#controller;
    try {
      await work(signal);
    } catch (error) {
      if (!signal.aborted) tell(this.statusId, error.message, true);
    }
  }
}

// The token outlasts a reload, but not the tab.
byId("token-field").hidden = !health.token;
byId("token").value = sessionStorage.getItem(TOKEN_STORE) ?? "";
byId("token").addEventListener("change", () => {
  sessionStorage.setItem(TOKEN_STORE, byId("token").value);
  announce("tokenchange");
});
