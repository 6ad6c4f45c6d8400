/** Short texts on the felt, each on a plate of its own. */

import { svg } from "./dom.js";

/** The room that bold figures take in the widest of the page's fonts, with a little to spare. */
export function textWidth(text, fontSize) {
  const narrow = text.match(/[,.:]/g)?.length ?? 0;
  return fontSize * (0.7 * text.length - 0.3 * narrow + 0.15);
}

/** A tag with its centre at `x` and `y`. */
export function drawTag(className, text, fontSize, { x, y }) {
  const [width, height] = [textWidth(text, fontSize) + 0.25 * fontSize, 1.1 * fontSize];
  return svg(
    "g",
    { class: className, transform: `translate(${x} ${y})` },
    svg("rect", { x: -width / 2, y: -height / 2, width, height, rx: height / 3 }),
    svg("text", { "font-size": fontSize }, text),
  );
}
