/** The bets that have no place on the felt: a pocket with its neighbours, named bets, and spots with no cell. */

import { figure, staked } from "../game/counters.js";
import { positionName } from "../game/names.js";
import { neighbours } from "../game/table.js";
import { byId, html, narrowScreen } from "./dom.js";

const USUAL_REACH = 2;
const STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

export class Racetrack {
  #handlers;
  #table;
  /** The pockets' buttons, clockwise. */
  #pockets = [];
  #badges = new Map();

  /** `onAim` and `onPlace` are given a position. `onAim` is given none when the aim leaves. */
  constructor(handlers) {
    this.#handlers = handlers;
    narrowScreen.addEventListener("change", () => this.#bend());
  }

  render({ state: { table, ledger } }) {
    if (table !== this.#table) this.#layOut(table);
    // A spot with no cell has nowhere else to show its chips.
    for (const [position, badge] of this.#badges) {
      const stake = staked(ledger.lying.filter((bet) => bet.position === position));
      badge.textContent = stake > 0 ? figure(stake) : "";
    }
  }

  #layOut(table) {
    this.#table = table;
    const { widestReach, wheel } = table;
    const reaches = Array.from(
      { length: widestReach },
      (_, index) => new Option(`${index + 1} each side`, index + 1),
    );
    byId("reach").replaceChildren(...reaches);
    byId("reach").value = Math.min(USUAL_REACH, widestReach);
    byId("reach").hidden = widestReach === 0;

    const named = [...table.named_bets, ...table.spots.filter(({ points }) => points.length === 0)];
    this.#badges.clear();
    byId("named-bets").replaceChildren(...named.map(({ position }) => this.#namedButton(position)));
    this.#pockets = widestReach > 0 ? wheel.map((entry, index) => this.#pocketButton(entry, index)) : [];
    byId("racetrack").hidden = named.length + this.#pockets.length === 0;
    this.#bend();
  }

  /** Lays the pockets round the four sides, with as many along the top as fit. */
  #bend() {
    const rest = [...this.#pockets];
    const long = Math.min(narrowScreen.matches ? 9 : 19, Math.floor((rest.length - 2) / 2));
    const short = Math.ceil((rest.length - 2 * long) / 2);
    for (const [side, count] of Object.entries({ top: long, right: short, bottom: long, left: short })) {
      byId(`track-${side}`).replaceChildren(...rest.splice(0, count));
    }
  }

  #namedButton(position) {
    const button = this.#button(positionName(this.#table, position), () => position);
    this.#badges.set(position, html("span", { class: "staked", "aria-hidden": true }));
    button.append(this.#badges.get(position));
    return button;
  }

  /** The pockets share one tab stop, and the arrow keys go round them. */
  #pocketButton({ pocket, color }, index) {
    const button = this.#button(pocket, () => neighbours(pocket, byId("reach").value));
    Object.assign(button, {
      className: color,
      ariaLabel: `${pocket} and neighbours`,
      tabIndex: index ? -1 : 0,
    });
    button.addEventListener("keydown", (event) => {
      if (!Object.hasOwn(STEPS, event.key)) return;
      event.preventDefault();
      this.#pockets.at((index + STEPS[event.key]) % this.#pockets.length).focus();
    });
    button.addEventListener("focus", () => {
      for (const other of this.#pockets) other.tabIndex = other === button ? 0 : -1;
    });
    return button;
  }

  #button(label, position) {
    const button = html("button", { "data-repeats": "" }, label);
    for (const type of ["pointerenter", "focus"]) button.addEventListener(type, () => this.#aim(position()));
    for (const type of ["pointerleave", "blur"]) button.addEventListener(type, () => this.#aim(undefined));
    button.addEventListener("click", () => this.#handlers.onPlace(position()));
    return button;
  }

  #aim(position) {
    const covered = position ? this.#table.pockets(position) : [];
    for (const button of this.#pockets) button.classList.toggle("lit", covered.includes(button.textContent));
    this.#handlers.onAim(position);
  }
}
