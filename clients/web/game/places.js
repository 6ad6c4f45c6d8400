/**
 * Aiming at the felt. A place is a cell, a line or a corner: `{point, cells, spot?}`.
 * Its spot is only a preview, because the server decides what a point means.
 */

// In the felt's units. A finger this near a line is drawn onto it.
const REACH = 20;
// Longer than REACH, so that a step leaves a line, and short enough to miss none.
const STRIDE = 25;

const EXTENTS = { x: "width", y: "height" };

function edges(cell, axis) {
  return [cell[axis], cell[axis] + cell[EXTENTS[axis]]];
}

function isNear(cell, point) {
  return ["x", "y"].every((axis) => {
    const [start, end] = edges(cell, axis);
    return point[axis] >= start - REACH && point[axis] <= end + REACH;
  });
}

export class Places {
  #table;
  #numbers;
  #spots;

  constructor(table) {
    this.#table = table;
    this.#numbers = new Set(table.wheel.filter(({ color }) => color !== "green").map(({ pocket }) => pocket));
    this.#spots = new Map(
      table.spots.flatMap((spot) => spot.points.map((point) => [this.#snap(point).key, spot])),
    );
  }

  at(point) {
    const place = this.#snap(point);
    return { ...place, spot: this.#spots.get(place.key) };
  }

  /** The next place in a direction, such as `{x: 0, y: -1}`, or the same one at the felt's edge. */
  next(from, direction, { skipLines }) {
    const axis = direction.x ? "x" : "y";
    for (let distance = STRIDE; ; distance += STRIDE) {
      const place = this.at({ ...from.point, [axis]: from.point[axis] + direction[axis] * distance });
      if (place.cells.length === 0) return from;
      const isSame = place.spot ? place.spot === from.spot : place.key === from.key;
      if (isSame || (skipLines && place.lines[axis] !== undefined)) continue;
      if (!place.spot) return place;
      const centre = this.#table.restingPoint(place.spot.position, place.point);
      return this.at({ ...place.point, [axis]: centre[axis] });
    }
  }

  #snap(point) {
    const cells = this.#table.cells.filter((cell) => isNear(cell, point));
    const line = (axis) =>
      cells.flatMap((cell) => edges(cell, axis)).find((edge) => Math.abs(edge - point[axis]) <= REACH);
    const lines = { x: line("x"), y: line("y") };
    const positions = cells.map((cell) => cell.position);
    // Beside a number, the cells alone do not tell a straight from a street.
    const hasNumber = positions.some((position) => this.#numbers.has(position));
    return {
      point: { x: lines.x ?? Math.round(point.x), y: lines.y ?? Math.round(point.y) },
      cells,
      lines,
      key: [...positions, ...(hasNumber ? [lines.x, lines.y] : [])].join(),
    };
  }
}
