/** The colours of pockets and cells. */

// The luminance above which dark lettering has more contrast than light.
const LIGHT = 0.2;

/** Gives an element the `--paint` of a `color` or a `tint`, and an `--ink` that can be read on it. */
export function painted(element, { color, tint } = {}) {
  if (color) element.classList.add(color);
  if (tint) {
    element.classList.add("tinted");
    element.style.setProperty("--paint", tint);
    element.style.setProperty("--ink", luminance(tint) > LIGHT ? "#140f0a" : "#fff");
  }
  return element;
}

function luminance(tint) {
  const [red, green, blue] = tint.match(/\w\w/g).map((hex) => (parseInt(hex, 16) / 255) ** 2.2);
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}
