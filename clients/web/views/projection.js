/** Two ways to lay the felt on a screen. Both are linear, so they map directions as well as points. */

const DEEPENED = 1.12;
const SQUEEZED = 0.5;

/** The zeros at the left, as a player at the long side of a table sees them. */
export const ACROSS = {
  toScreen: ({ x, y }) => ({ x: y, y: -x * DEEPENED }),
  toFelt: ({ x, y }) => ({ x: -y / DEEPENED, y: x }),
  chipRadius: 29,
};

/** The zeros at the top, with rows short enough for a phone to show them all. */
export const UPRIGHT = {
  toScreen: ({ x, y }) => ({ x, y: y * SQUEEZED }),
  toFelt: ({ x, y }) => ({ x, y: y / SQUEEZED }),
  chipRadius: 22,
};

/** The rectangle on the screen that holds all of `cells`. */
export function frame(projection, cells, margin = 0) {
  const corners = cells
    .flatMap((cell) => [cell, { x: cell.x + cell.width, y: cell.y + cell.height }])
    .map(projection.toScreen);
  const span = (axis) => {
    const values = corners.map((corner) => corner[axis]);
    return [Math.min(...values) - margin, Math.max(...values) + margin];
  };
  const [[left, right], [top, bottom]] = [span("x"), span("y")];
  return { x: left, y: top, width: right - left, height: bottom - top };
}
