/** One press, one action. */

import { setAvailable } from "./dom.js";

// A press this soon after another, and this near it, is the second half of a double tap.
const DOUBLE_TAP = { ms: 700, pixels: 24 };

/** Each button's present meaning, and the timer that ends its pause. */
const meanings = new WeakMap();

/**
 * Makes a button available for a `meaning`, or unavailable for null. A button whose meaning has changed pauses
 * first, because a press that comes at once was meant for what it did before.
 */
export function setMeaning(button, meaning) {
  const before = meanings.get(button);
  if (before?.meaning === meaning) return;
  clearTimeout(before?.timer);
  const pauses = meaning !== null && before !== undefined;
  setAvailable(button, meaning !== null && !pauses);
  const timer = pauses ? setTimeout(setAvailable, DOUBLE_TAP.ms, button, true) : undefined;
  meanings.set(button, { meaning, timer });
}

/**
 * A button often goes, or opens a form, when it is pressed, so the second half of a double click or tap would hit
 * whatever took its place. Only a button marked `data-repeats` takes quick presses.
 */
export function ignoreStrayPresses() {
  /** The last press, if it was on a button that acts once. */
  let last;

  const isStray = ({ detail, target, timeStamp, pageX: x, pageY: y }) => {
    // A key's click has no `detail`, and browsers count taps as a pair only when they are very quick.
    if (!last || detail === 0) return false;
    const isClose =
      timeStamp - last.timeStamp < DOUBLE_TAP.ms && Math.hypot(x - last.x, y - last.y) < DOUBLE_TAP.pixels;
    return detail > 1 || (isClose && !last.button.contains(target));
  };
  // A press is noted after its action, which may have scrolled another part of the page under the finger.
  const note = ({ target, timeStamp, clientX, clientY }) => {
    const button = target.closest("button:not([data-repeats])");
    last = button && { button, timeStamp, x: clientX + scrollX, y: clientY + scrollY };
  };
  const onKey = (event) => {
    if (event.repeat && event.key === "Enter") ignore(event);
  };
  document.addEventListener("click", (event) => isStray(event) && ignore(event), { capture: true });
  document.addEventListener("click", note);
  document.addEventListener("keydown", onKey, { capture: true });
}

function ignore(event) {
  event.preventDefault();
  event.stopPropagation();
}
