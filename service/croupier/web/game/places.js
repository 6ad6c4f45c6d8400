/**
 * Aiming at any felt, from its cells and its spots' points alone. A place is `{point, cells, spot?}`: where a
 * chip would rest, the cells that it would touch, and the bet that it would make.
 */

// In the felt's units, as the server measures it.
const CHIP_REACH = 15;
// In cells. A finger this near a line is drawn onto it, and one this near a cell touches it.
const PULL = 0.2;
const TOUCH = 0.15;
// An arrow key that must stray sideways would rather go this much farther.
const STRAY_COST = 4;

const AXES = ["x", "y"];
const DIRECTIONS = [-1, 1].flatMap((sign) => [
  { x: sign, y: 0 },
  { x: 0, y: sign },
]);

export class Places {
  #table;
  #pull;
  /** A place for each point of each spot, with the `area` that aims at it. */
  #targets;
  /** The places that are one straight move from each, as far as they have been needed. */
  #steps = new WeakMap();

  constructor(table) {
    this.#table = table;
    this.#pull = PULL * table.cellSize;
    this.#targets = table.spots.flatMap((spot) => spot.points.map((point) => this.#target(spot, point)));
  }

  /** Where the keyboard starts. */
  get first() {
    return this.#targets[0] ?? this.at(this.#table.cells[0]);
  }

  at(point) {
    const cells = this.#cellsNear(point, TOUCH * this.#table.cellSize);
    // On a line, only a further pocket makes it another bet.
    const pockets = cells.filter((cell) => this.#table.pocket(cell.position));
    const lines = this.#targets.filter(
      (target) =>
        !target.isCell &&
        AXES.every((axis) => gap(target.area[axis], point[axis]) === 0) &&
        pockets.every((cell) => target.cells.includes(cell)),
    );
    const distance = (target) => Math.hypot(target.point.x - point.x, target.point.y - point.y);
    const [line] = lines.sort((a, b) => distance(a) - distance(b));
    const isOneSpot = new Set(cells.map((cell) => cell.position)).size === 1;
    const own = isOneSpot && this.#targets.find((target) => target.isCell && target.cells.includes(cells[0]));
    return line || own || { point, cells };
  }

  /**
   * The next spot in a direction, such as `{x: 0, y: -1}`, or the same place at the end of its row. The aim
   * leaves its row only for a part of the felt that no straight moves reach.
   */
  next(from, direction, { skipLines }) {
    const options = this.#targets.filter((to) => to.isCell || !skipLines);
    const inLine = nearest(from, direction, options, { mayStray: false });
    if (inLine) return inLine;
    const linked = this.#linkedTo(from);
    const islands = options.filter((to) => !linked.has(to));
    return nearest(from, direction, islands, { mayStray: true }) ?? from;
  }

  /**
   * The rails, where a chip also bets on pockets that it does not touch. A table's description does not list
   * them, so each is given in pieces: the two ends of a stretch on which a chip makes such a bet.
   */
  get rails() {
    const table = this.#table;
    return this.#targets.flatMap(({ point, cells, spot }) => {
      const touched = cells.filter((cell) => table.pocket(cell.position));
      const others = spot.pockets.filter((pocket) => !touched.some((cell) => cell.position === pocket));
      if (touched.length === 0 || others.length === 0) return [];
      const reach = (axis) =>
        Math.max(...others.map((pocket) => gap(edges(table.cell(pocket), axis), point[axis])));
      // The rows run away from the rail.
      const axis = reach("x") > reach("y") ? "y" : "x";
      const ends =
        touched.length === 1
          ? edges(touched[0], axis)
          : [-1, 1].map((side) => point[axis] + side * CHIP_REACH);
      return [ends.map((end) => ({ ...point, [axis]: end }))];
    });
  }

  /** Every place that straight moves lead to. */
  #linkedTo(from) {
    const linked = new Set([from]);
    for (const place of linked) {
      if (!this.#steps.has(place)) {
        const step = (direction) => nearest(place, direction, this.#targets, { mayStray: false }) ?? [];
        this.#steps.set(place, DIRECTIONS.flatMap(step));
      }
      for (const next of this.#steps.get(place)) linked.add(next);
    }
    return linked;
  }

  #target(spot, point) {
    const cells = this.#cellsNear(point, CHIP_REACH);
    const isCell = cells.every((cell) => cell.position === spot.position);
    const shared = (axis) => [
      Math.max(...cells.map((cell) => edges(cell, axis)[0])),
      Math.min(...cells.map((cell) => edges(cell, axis)[1])),
    ];
    const lines = AXES.filter((axis) => gap(shared(axis), point[axis], -CHIP_REACH) > 0);
    // A rail may run through the middle of a cell, where no edge tells which way it goes.
    const isPinned = (axis) => !isCell && (lines.includes(axis) || lines.length === 0);
    const [x, y] = AXES.map((axis) =>
      isPinned(axis) ? [point[axis] - this.#pull, point[axis] + this.#pull] : shared(axis),
    );
    return { point, cells, spot, isCell, area: { x, y } };
  }

  #cellsNear(point, reach) {
    return this.#table.cells.filter((cell) =>
      AXES.every((axis) => gap(edges(cell, axis), point[axis], reach) === 0),
    );
  }
}

function nearest(from, direction, targets, { mayStray }) {
  const [along, across] = direction.x ? AXES : AXES.toReversed();
  const ahead = ({ point }) => (point[along] - from.point[along]) * direction[along];
  const aside = ({ point }) => Math.abs(point[across] - from.point[across]);
  const stray = ({ area }) => gap(area[across], from.point[across]);
  const cost = (to) => ahead(to) + STRAY_COST * stray(to) + aside(to) / 10;
  const options = targets.filter((to) => ahead(to) > 0 && stray(to) <= (mayStray ? 2 * ahead(to) : 0));
  return options.sort((a, b) => cost(a) - cost(b))[0];
}

function edges(cell, axis) {
  return [cell[axis], cell[axis] + (axis === "x" ? cell.width : cell.height)];
}

/** How far a value lies outside a span that is widened by `margin`. */
function gap([start, end], value, margin = 0) {
  return Math.max(start - margin - value, value - end - margin, 0);
}
