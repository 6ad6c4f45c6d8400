/** How a felt is laid on the screen: turned to suit its shape, and scaled so that a pocket's cell is 100. */

// In cells. A felt that is longer than this does not fit across a phone.
const ACROSS_A_PHONE = 7.5;
// An upright felt is squeezed towards this shape, by half at most, so that a phone shows all of its rows.
const TALLEST = 1.4;
const DEEPENED = 1.08;

/** `toScreen` and `toFelt` are linear, so they map directions as well as points. */
export function project(table, isNarrow) {
  const unit = 100 / table.cellSize;
  const { width, height } = frame({ toScreen: (point) => point }, table.cells);
  const [short, long] = [Math.min(width, height), Math.max(width, height)];
  const isUpright = isNarrow && (height > width || long * unit > ACROSS_A_PHONE * 100);
  const squeeze = isUpright ? Math.min(1, Math.max(0.5, (TALLEST * short) / long)) : DEEPENED;
  const chipRadius = Math.min(29, 44 * squeeze);
  const [across, down] = [unit, unit * squeeze];

  if (isUpright === height > width) {
    return {
      toScreen: ({ x, y }) => ({ x: x * across, y: y * down }),
      toFelt: ({ x, y }) => ({ x: x / across, y: y / down }),
      chipRadius,
    };
  }
  // A quarter turn that keeps the felt's start, where the zeros are, at the left or the top.
  const turn = isUpright ? -1 : 1;
  return {
    toScreen: ({ x, y }) => ({ x: turn * y * across, y: -turn * x * down }),
    toFelt: ({ x, y }) => ({ x: (-turn * y) / down, y: (turn * x) / across }),
    chipRadius,
  };
}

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

export function translation(projection, point) {
  const { x, y } = projection.toScreen(point);
  return `translate(${x} ${y})`;
}
