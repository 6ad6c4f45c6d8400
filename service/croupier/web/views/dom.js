/** Element builders. Strings become text nodes, so nothing that a player types is ever read as markup. */

const SVG = "http://www.w3.org/2000/svg";

export function byId(id) {
  return document.getElementById(id);
}

export function html(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS(SVG, tag), attributes, children);
}

/** Leaves equal text alone, because a screen reader would announce it again. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Unlike `disabled`, this keeps the keyboard's focus on a button that has just been used. */
export function setAvailable(button, isAvailable) {
  button.ariaDisabled = String(!isAvailable);
}

export function onPress(button, action) {
  button.addEventListener("click", (event) => {
    if (button.ariaDisabled !== "true") action(event);
  });
}

export function offerDownload(link, text) {
  URL.revokeObjectURL(link.href);
  link.href = URL.createObjectURL(new Blob([text]));
}

/** Copies `text`, and says so on the button. A browser may withhold the clipboard, and `source` is then selected. */
export async function copy(button, text, source) {
  try {
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
  } catch {
    getSelection().selectAllChildren(source);
    button.textContent = "Selected: now copy it";
  }
}

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}
