// The page's entry point: from the question to its answer.

import "./adding.js";
import "./library.js";
import { showAnswer } from "./answer.js";
import { byId, tell } from "./elements.js";
import { startMarking, stopMarking } from "./marking.js";
import { postInScope } from "./scope.js";
import { Latest } from "./server.js";
import { closeViewer } from "./viewer.js";

const CANDIDATES = 3;
const asking = new Latest("status");

function clearAnswer() {
  asking.cancel();
  stopMarking();
  closeViewer();
  byId("result").hidden = true;
  byId("hint").hidden = false;
  byId("answer").replaceChildren();
  byId("more").replaceChildren();
  tell("status", "");
}

byId("ask").addEventListener("submit", (event) => {
  event.preventDefault();
  const question = byId("question").value.trim();
  if (!question) return tell("status", "Type a question first.", true);
  clearAnswer();
  tell("status", "Reading…");
  asking.run(async (signal) => {
    const reply = await postInScope("ask", { question, top_k: CANDIDATES, extracted: false }, signal);
    byId("hint").hidden = true;
    byId("result").hidden = false;
    startMarking(question, reply);
    showAnswer(reply);
    tell("status", "");
  });
});

document.addEventListener("scopechange", clearAnswer);
