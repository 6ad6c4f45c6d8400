/** The felt: draws a table's cells and counters, and turns pointers and keys into places. */

import { Places } from "../game/places.js";
import { drawBoosts, drawCells } from "./cells.js";
import { drawOutlines, drawStacks } from "./chips.js";
import { byId, narrowScreen, svg } from "./dom.js";
import { frame, project, translation } from "./projection.js";

const ARROWS = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

export class Felt {
  #element = byId("felt");
  #layers = { cells: svg("g", {}), stacks: svg("g", {}), boosts: svg("g", {}), outlines: svg("g", {}) };
  #cursor = svg("circle", { class: "cursor" });
  #game;
  #handlers;
  #table;
  #projection;
  #places;
  #aim;

  /** `onAim` and `onPlace` are given a place; `onUndo`, nothing. */
  constructor(game, handlers) {
    this.#game = game;
    this.#handlers = handlers;
    this.#element.append(...Object.values(this.#layers));
    // It rings a chip from below, so that it crosses out no amount or tag.
    this.#layers.stacks.before(this.#cursor);

    this.#element.addEventListener("pointermove", (event) => {
      if (event.pointerType === "touch") return;
      const place = this.#placeUnder(event);
      if (place !== this.#aim) this.#aimAt(place);
    });
    this.#element.addEventListener("click", (event) => {
      this.#aimAt(this.#placeUnder(event));
      handlers.onPlace(this.#aim);
    });
    this.#element.addEventListener("pointerleave", () => this.#aimAt(undefined));
    this.#element.addEventListener("blur", () => this.#light(undefined));
    this.#element.addEventListener("focus", () => {
      if (this.#element.matches(":focus-visible")) this.#aimAt(this.#aim ?? this.#places.first);
    });
    this.#element.addEventListener("keydown", (event) => this.#onKey(event));
    narrowScreen.addEventListener("change", () => {
      this.#table = undefined;
      if (game.state) this.render();
    });
  }

  render() {
    const { state, phase } = this.#game;
    const { table, ledger, draw, last } = state;
    if (table !== this.#table) this.#layOut(table);
    this.#layers.stacks.replaceChildren(...drawStacks(state, this.#projection));

    // A result stays marked until play moves on.
    const fresh = phase === "open" && ledger.bets.length === 0 ? last : null;
    const boosts = (draw ?? fresh)?.boosts ?? {};
    this.#mark("winner", fresh ? [fresh.spin] : []);
    this.#mark("boosted", Object.keys(boosts));
    this.#layers.boosts.replaceChildren(...drawBoosts(table, this.#projection, boosts));
  }

  /** Shows where a bet's chips would go and what it would cover, or nothing if there is no `position`. */
  preview(position) {
    this.#mark("lit", position ? this.#table.pockets(position) : []);
    const outlines = position ? drawOutlines(this.#table, this.#projection, position) : [];
    this.#layers.outlines.replaceChildren(...outlines);
  }

  #layOut(table) {
    this.#table = table;
    this.#projection = project(table, narrowScreen.matches);
    this.#places = new Places(table);
    const { chipRadius } = this.#projection;
    const { x, y, width, height } = frame(this.#projection, table.cells, chipRadius + 4);
    this.#element.setAttribute("viewBox", `${x} ${y} ${width} ${height}`);
    this.#cursor.setAttribute("r", chipRadius + 2);
    this.#layers.cells.replaceChildren(...drawCells(table, this.#projection));
    this.preview(undefined);
    this.#aimAt(undefined);
  }

  #onKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const aim = this.#aim ?? this.#places.first;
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
    if (place) this.#cursor.setAttribute("transform", translation(this.#projection, place.point));
  }

  #mark(name, positions) {
    for (const cell of this.#layers.cells.children) {
      cell.classList.toggle(name, positions.includes(cell.dataset.position));
    }
  }
}
