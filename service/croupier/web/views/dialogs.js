/** The opening and dismissing of every form, and the dialog that asks for a key. */

import { byId } from "./dom.js";

/** Resolves to the key, or to null if the dialog is dismissed. */
export function askForKey({ wasRefused }) {
  const dialog = byId("key-dialog");
  dialog.returnValue = "";
  show(dialog, wasRefused ? "The server did not accept that key." : "");
  return new Promise((resolve) => {
    dialog.onclose = () => {
      resolve(dialog.returnValue === "use" ? byId("key").value.trim() : null);
      byId("key").value = "";
    };
  });
}

/**
 * Opens a form that plays `move(signal)`, and gives `onDone` what that resolves to. The form stays open,
 * with the reason, if the move fails. Dismissing it aborts the signal, so a move that is still waiting is dropped.
 */
export function openForm(dialog, move, onDone) {
  const dismissal = new AbortController();
  const { signal } = dismissal;
  let isWaiting = false;
  dialog.oncancel = () => dismissal.abort();
  dialog.onsubmit = async (event) => {
    event.preventDefault();
    if (isWaiting) return;
    isWaiting = true;
    report(dialog, "");
    try {
      const news = await move(signal);
      dialog.close();
      onDone(news);
    } catch (error) {
      if (!signal.aborted) report(dialog, error.message);
    } finally {
      isWaiting = false;
    }
  };
  show(dialog, "");
}

/** Dismisses the form that `openForm` opened, and returns whether one was open. */
export function dismissForm() {
  const dialog = document.querySelector("dialog[open]:not(#key-dialog)");
  if (dialog) dismiss(dialog);
  return dialog !== null;
}

function show(dialog, problem) {
  report(dialog, problem);
  dialog.querySelector(".cancel").onclick = () => dismiss(dialog);
  dialog.showModal();
}

/** As Escape does. The `close` event comes a moment later, when an answer might already have been played. */
function dismiss(dialog) {
  dialog.dispatchEvent(new Event("cancel"));
  dialog.close();
}

export function report(dialog, problem) {
  dialog.querySelector(".problem").textContent = problem;
}
