/** The felt: draws a table's cells and counters, and turns pointers and keys into places. */

import { Places } from "../game/places.js";
import { drawCells } from "./cells.js";
import { drawPayouts, drawStacks } from "./chips.js";
import { byId, svg } from "./dom.js";
import { ACROSS, frame, UPRIGHT } from "./projection.js";

const ARROWS = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};
// The styles change to a single column at the same width.
const narrowScreen = matchMedia("(width < 720px)");

export class Felt {
  #element = byId("felt");
  #layers = { cells: svg("g", {}), stacks: svg("g", {}), payouts: svg("g", {}) };
  #cursor = svg("circle", { class: "cursor" });
  #game;
  #handlers;
  #table;
  #places;
  #aim;
  #settlement = null;

  /** `onAim` and `onPlace` are given a place; `onUndo`, nothing. */
  constructor(game, handlers) {
    this.#game = game;
    this.#handlers = handlers;
    this.#element.append(...Object.values(this.#layers), this.#cursor);

    this.#element.addEventListener("pointermove", (event) => {
      if (event.pointerType === "touch") return;
      const place = this.#placeUnder(event);
      if (place.key !== this.#aim?.key) this.#aimAt(place);
    });
    this.#element.addEventListener("click", (event) => {
      this.#aimAt(this.#placeUnder(event));
      handlers.onPlace(this.#aim);
    });
    this.#element.addEventListener("pointerleave", () => this.#aimAt(undefined));
    this.#element.addEventListener("blur", () => this.#light(undefined));
    this.#element.addEventListener("focus", () => {
      if (this.#element.matches(":focus-visible")) this.#aimAt(this.#aim ?? this.#firstPlace());
    });
    this.#element.addEventListener("keydown", (event) => this.#onKey(event));
    narrowScreen.addEventListener("change", () => {
      this.#table = undefined;
      if (game.table) this.render();
    });
  }

  render() {
    const { table, ledger, phase, settlement } = this.#game;
    if (table !== this.#table) this.#layOut(table);
    this.#layers.stacks.replaceChildren(...drawStacks(this.#game, this.#projection));

    // A result stays marked until play moves on.
    const isFresh = settlement?.color && phase === "open" && ledger.bets.length === 0;
    this.#markResult(isFresh ? settlement : null);
  }

  focus() {
    this.#element.focus({ preventScroll: true });
  }

  get #projection() {
    return narrowScreen.matches ? UPRIGHT : ACROSS;
  }

  #layOut(table) {
    this.#table = table;
    this.#places = new Places(table);
    const { chipRadius } = this.#projection;
    const { x, y, width, height } = frame(this.#projection, table.cells, chipRadius + 4);
    this.#element.setAttribute("viewBox", `${x} ${y} ${width} ${height}`);
    this.#cursor.setAttribute("r", chipRadius);
    this.#layers.cells.replaceChildren(...drawCells(table, this.#projection));
    this.#aim = undefined;
    this.#light(undefined);
    this.#markResult(null);
  }

  #markResult(settlement) {
    if (settlement === this.#settlement) return;
    this.#settlement = settlement;
    this.#mark("winner", settlement ? [settlement.spin] : []);
    this.#layers.payouts.replaceChildren(...(settlement ? drawPayouts(this.#game, this.#projection) : []));
  }

  #onKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const aim = this.#aim ?? this.#firstPlace();
    if (Object.hasOwn(ARROWS, event.key)) {
      const { x, y } = this.#projection.toFelt(ARROWS[event.key]);
      const direction = { x: Math.sign(x), y: Math.sign(y) };
      this.#aimAt(this.#places.next(aim, direction, { skipLines: event.shiftKey }));
      this.#cursor.scrollIntoView({ block: "nearest" });
    } else if (event.key === "Enter" || event.key === " ") {
      this.#aimAt(aim);
      if (!event.repeat) this.#handlers.onPlace(aim);
    } else if (event.key === "Backspace") {
      this.#handlers.onUndo();
    } else {
      return;
    }
    event.preventDefault();
  }

  #firstPlace() {
    return this.#places.at(this.#table.spots[0].points[0]);
  }

  #placeUnder({ clientX, clientY }) {
    const point = new DOMPoint(clientX, clientY).matrixTransform(this.#element.getScreenCTM().inverse());
    return this.#places.at(this.#projection.toFelt(point));
  }

  #aimAt(place) {
    this.#aim = place;
    this.#light(place);
    if (place?.cells.length) this.#handlers.onAim(place);
  }

  #light(place) {
    const spot = place?.spot;
    this.#mark("lit", spot ? [spot.position, ...spot.pockets] : []);
    this.#cursor.classList.toggle("shown", place?.cells.length > 0);
    this.#cursor.classList.toggle("illegal", !spot);
    if (!place) return;
    const point = spot ? this.#table.restingPoint(spot.position, place.point) : place.point;
    const { x, y } = this.#projection.toScreen(point);
    this.#cursor.setAttribute("transform", `translate(${x} ${y})`);
  }

  #mark(name, positions) {
    for (const cell of this.#layers.cells.children) {
      cell.classList.toggle(name, positions.includes(cell.dataset.position));
    }
  }
}
