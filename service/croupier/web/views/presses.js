/**
 * One press, one action. A button often goes or moves when it is pressed, so the second half of a double click
 * would hit whatever took its place. Only a button marked `data-repeats` takes quick presses.
 */
export function ignoreStrayPresses() {
  const actsOnce = (target) => target.closest("button:not([data-repeats])") !== null;
  let followsSingleAction = false;

  const onClick = (event) => {
    if (event.detail < 2) followsSingleAction = actsOnce(event.target);
    else if (followsSingleAction) ignore(event);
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
