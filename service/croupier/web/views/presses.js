// A press this soon after another, and this near it, is the second half of a double tap.
const DOUBLE_TAP = { ms: 700, pixels: 24 };

/**
 * One press, one action. A button often goes, or opens a form, when it is pressed, so the second half of a double
 * click or tap would hit whatever took its place. Only a button marked `data-repeats` takes quick presses.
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
  const onClick = (event) => {
    if (isStray(event)) return ignore(event);
    const { target, timeStamp, pageX: x, pageY: y } = event;
    const button = target.closest("button:not([data-repeats])");
    last = button && { button, timeStamp, x, y };
  };
  const onKey = (event) => {
    if (event.repeat && event.key === "Enter") ignore(event);
  };
  document.addEventListener("click", onClick, { capture: true });
  document.addEventListener("keydown", onKey, { capture: true });
}

function ignore(event) {
  event.preventDefault();
  event.stopPropagation();
}
