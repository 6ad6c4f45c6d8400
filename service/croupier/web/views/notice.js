/** The line of advice by the chips, and the sign that the server is awaited. */

import { byId, setText } from "./dom.js";

// Most answers come sooner, and a sign would only flicker.
const PATIENCE_MS = 500;

let waitTimer;

export function notify(text) {
  setText(byId("notice"), text);
  byId("notice").classList.remove("problem");
  byId("remedy").hidden = true;
}

/** Like `notify`, but it leaves a remedy standing, since the pointer may be on its way there. */
export function hint(text) {
  if (byId("remedy").hidden) notify(text);
}

/** Reports a problem, with a button for its remedy if there is one. */
export function warn(text, label, remedy) {
  notify(text);
  byId("notice").classList.add("problem");
  if (!remedy) return;
  const onclick = () => {
    notify("");
    byId("notice").focus({ preventScroll: true });
    remedy();
  };
  Object.assign(byId("remedy"), { hidden: false, textContent: label, onclick });
}

export function showWait(isWaiting) {
  const say = (text) => document.querySelectorAll(".wait").forEach((sign) => setText(sign, text));
  clearTimeout(waitTimer);
  if (isWaiting) waitTimer = setTimeout(say, PATIENCE_MS, "Waiting for the server…");
  else say("");
}
