/** The felt: draws a table's cells and counters, and turns pointers and keys into places. */

import { Places } from "../game/places.js";
import { ballsOf } from "../game/table.js";
import { drawBoosts, drawCells, drawRails } from "./cells.js";
import { drawOutlines, drawStacks } from "./chips.js";
import { byId, svg } from "./dom.js";
import { CHIP_RADIUS, frame, MARGIN, project, translation } from "./projection.js";

const ARROWS = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

export class Felt {
  #element = byId("felt");
  #layers = {
    cells: svg("g", {}),
    rails: svg("g", {}),
    stacks: svg("g", {}),
    boosts: svg("g", {}),
    outlines: svg("g", {}),
  };
  #cursor = svg("circle", { class: "cursor", r: CHIP_RADIUS + 2 });
  #game;
  #choice;
  #handlers;
  #table;
  /** The size in pixels that the felt was laid out for. */
  #room;
  #projection;
  #places;
  #aim;
  /** The arrow keys made the aim. Only then may a key place a chip, since Space also scrolls the page. */
  #isKeyAim = false;

  /** `onAim` and `onPlace` are given a place. `onUndo` and `onNoAim` are given nothing. */
  constructor(game, choice, handlers) {
    this.#game = game;
    this.#choice = choice;
    this.#handlers = handlers;
    this.#element.append(...Object.values(this.#layers));
    // The cursor rings a chip from below, so that it crosses out no amount or tag.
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
    this.#element.addEventListener("pointerleave", () => {
      if (!this.#isKeyAim) this.#aimAt(undefined);
    });
    this.#element.addEventListener("blur", () => this.#light(undefined));
    this.#element.addEventListener("focus", () => {
      if (this.#element.matches(":focus-visible")) this.#show(this.#aim ?? this.#places.first);
    });
    this.#element.addEventListener("keydown", (event) => this.#onKey(event));
    new ResizeObserver(() => game.state && this.render()).observe(this.#element.parentElement);
  }

  render() {
    const { state, phase } = this.#game;
    const { table, ledger, draw, last } = state;
    const { width, height } = this.#element.getBoundingClientRect();
    if (table !== this.#table || width !== this.#room.width || height !== this.#room.height) {
      this.#layOut(table, { width, height });
    }
    this.#layers.stacks.replaceChildren(...drawStacks(state, this.#projection, this.#choice.player));

    // A result stays marked until play moves on.
    const fresh = phase === "open" && ledger.bets.length === 0 ? last : null;
    const boosts = (draw ?? fresh)?.boosts ?? {};
    this.#mark("winner", fresh ? ballsOf(fresh.spin) : []);
    this.#mark("boosted", Object.keys(boosts));
    this.#layers.boosts.replaceChildren(...drawBoosts(table, this.#projection, boosts));
  }

  /** Shows where a bet's chips would go and what it would cover, or nothing if there is no `position`. */
  preview(position) {
    this.#mark("lit", position ? this.#table.pockets(position) : []);
    const outlines = position ? drawOutlines(this.#table, this.#projection, position) : [];
    this.#layers.outlines.replaceChildren(...outlines);
  }

  #layOut(table, room) {
    if (table !== this.#table) {
      this.#places = new Places(table);
      this.#aimAt(undefined);
    }
    this.#table = table;
    this.#room = room;
    this.#projection = project(table, room);
    const { x, y, width, height } = frame(this.#projection, table.cells, MARGIN);
    this.#element.setAttribute("viewBox", `${x} ${y} ${width} ${height}`);
    this.#layers.cells.replaceChildren(...drawCells(table, this.#projection));
    this.#layers.rails.replaceChildren(...drawRails(this.#projection, this.#places.rails));
    byId("rail-note").hidden = this.#layers.rails.childElementCount === 0;
    this.preview(undefined);
    this.#light(this.#element.matches(":focus") ? this.#aim : undefined);
  }

  #onKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const aim = this.#aim ?? this.#places.first;
    if (Object.hasOwn(ARROWS, event.key)) {
      const { x, y } = this.#projection.toFelt(ARROWS[event.key]);
      const direction = { x: Math.sign(x), y: Math.sign(y) };
      this.#aimAt(this.#places.next(aim, direction, { skipLines: event.shiftKey }));
      this.#isKeyAim = true;
      this.#cursor.scrollIntoView({ block: "nearest" });
    } else if (this.#isKeyAim && (event.key === "Enter" || event.key === " ")) {
      if (!event.repeat) this.#handlers.onPlace(aim);
    } else if (event.key === "Enter") {
      this.#handlers.onNoAim();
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
    this.#isKeyAim = false;
    this.#show(place);
  }

  #show(place) {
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
