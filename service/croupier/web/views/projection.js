/** How a felt is laid on the screen: turned and stretched to fill its room, with a pocket's cell at least 100 each way. */

/** In the screen's units. Chips on a number and on its lines then leave each other's amounts clear. */
export const CHIP_RADIUS = 29;
/** Room for a chip on the felt's edge. */
export const MARGIN = CHIP_RADIUS + 4;

// The smallest lettering that can be read on a phone.
const LEAST_FONT_PIXELS = 11;
const MOST_STRETCH = { across: 1.9, down: 1.25 };
// A felt is turned only if that makes its cells this much larger.
const WORTH_TURNING = 1.1;

/**
 * `toScreen` and `toFelt` are linear, so they map directions as well as points. `leastFont` is the smallest font
 * size that can be read, in the screen's units.
 */
export function project(table, room) {
  const unit = 100 / table.cellSize;
  const { width, height } = frame({ toScreen: ({ x, y }) => ({ x: x * unit, y: y * unit }) }, table.cells);
  const [asDrawn, turned] = [fit(width, height, room), fit(height, width, room)];
  const isTurned = turned.scale > WORTH_TURNING * asDrawn.scale;
  const { scale, stretch } = isTurned ? turned : asDrawn;
  const [across, down] = stretch.map((factor) => factor * unit);
  const leastFont = scale > 0 ? Math.ceil(LEAST_FONT_PIXELS / scale) : 0;

  if (!isTurned) {
    return {
      leastFont,
      toScreen: ({ x, y }) => ({ x: x * across, y: y * down }),
      toFelt: ({ x, y }) => ({ x: x / across, y: y / down }),
    };
  }
  // A quarter turn that keeps the felt's start, where the zeros are, at the left or the top.
  const turn = height > width ? 1 : -1;
  return {
    leastFont,
    toScreen: ({ x, y }) => ({ x: turn * y * across, y: -turn * x * down }),
    toFelt: ({ x, y }) => ({ x: (-turn * y) / down, y: (turn * x) / across }),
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

/** The pixels to a unit at which a felt fits its room, and how far each side can then be stretched. */
function fit(width, height, room) {
  const scale = Math.min(room.width / (width + 2 * MARGIN), room.height / (height + 2 * MARGIN));
  const stretch = (pixels, length, most) =>
    scale > 0 ? Math.min((pixels / scale - 2 * MARGIN) / length, most) : 1;
  return {
    scale,
    stretch: [
      stretch(room.width, width, MOST_STRETCH.across),
      stretch(room.height, height, MOST_STRETCH.down),
    ],
  };
}
