/** The line of advice by the chips, and the sign that the server is awaited. */

import { byId, onPress, setText } from "./dom.js";
import { setMeaning } from "./presses.js";

// Most answers come sooner, and a sign would only flicker.
const PATIENCE_MS = 500;

// A form often closes with the pointer over the felt, where any movement brings a hint.
const READING_MS = 3000;

let waitTimer;
/** Set while the notice is news that a hint must not wipe at once. */
let news;
/** The remedy that the button beside the notice offers. */
let offered;

onPress(byId("remedy"), () => {
  const { action } = offered;
  notify("");
  byId("notice").focus({ preventScroll: true });
  action();
});

/** A `remedy` is a button's `label`, and the `action` that it takes. */
export function notify(text, remedy) {
  news = undefined;
  offered = remedy;
  setText(byId("notice"), text);
  byId("notice").classList.remove("problem");
  Object.assign(byId("remedy"), { hidden: !remedy, textContent: remedy?.label });
  if (remedy) setMeaning(byId("remedy"), remedy.label);
}

/** Keeps the present notice for a while after the player next aims, so that it is read. */
export function holdNotice() {
  news = {};
}

/** Like `notify`, but it leaves held news standing, and a remedy too, since the pointer may be on its way there. */
export function hint(text) {
  if (news) news.readAt ??= performance.now() + READING_MS;
  const isUnread = performance.now() < news?.readAt;
  if (byId("remedy").hidden && !isUnread) notify(text);
}

export function warn(text, remedy) {
  notify(text, remedy);
  byId("notice").classList.add("problem");
}

export function showWait(isWaiting) {
  const say = (text) => document.querySelectorAll(".wait").forEach((sign) => setText(sign, text));
  clearTimeout(waitTimer);
  if (isWaiting) waitTimer = setTimeout(say, PATIENCE_MS, "Waiting for the server…");
  else say("");
}
