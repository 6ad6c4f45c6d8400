/** The bets that have no place on the felt: a pocket with its neighbours, named bets, and spots with no cell. */

import { figure, staked } from "../game/counters.js";
import { positionName } from "../game/names.js";
import { neighbours } from "../game/table.js";
import { byId, html, onPress } from "./dom.js";
import { painted } from "./paint.js";

const USUAL_REACH = 2;
// More pockets than this would be too small in a ring, so they are laid in rows.
const MOST_IN_A_RING = 40;
const STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

/** On a smaller screen, the racetrack takes turns with the felt. */
const roomForBoth = matchMedia("(orientation: landscape) and (width >= 1100px) and (height >= 760px)");

export class Racetrack {
  #handlers;
  #table;
  /** The pockets' buttons, clockwise. */
  #pockets = [];
  #badges = new Map();

  /** `onAim` and `onPlace` are given a position. `onAim` is given none when the aim leaves. */
  constructor(handlers) {
    this.#handlers = handlers;
    onPress(byId("swap"), () => this.#bringForward(byId("swap").ariaPressed !== "true"));
    roomForBoth.addEventListener("change", () => this.#findRoom());
    new ResizeObserver(() => this.#bend()).observe(byId("racetrack"));
  }

  render({ state: { table, ledger } }) {
    if (table !== this.#table) this.#layOut(table);
    // A spot with no cell has nowhere else to show its chips.
    for (const [position, badge] of this.#badges) {
      const stake = staked(ledger.lying.filter((bet) => bet.position === position));
      badge.textContent = stake > 0 ? figure(stake) : "";
    }
    const chips = ledger.lying.flatMap((bet) => table.spread(bet));
    for (const button of this.#pockets) {
      button.classList.toggle(
        "backed",
        chips.some(({ position }) => position === button.textContent),
      );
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
    byId("racetrack").classList.toggle("in-rows", this.#pockets.length > MOST_IN_A_RING);
    this.#findRoom();
  }

  #findRoom() {
    const takesTurns =
      !byId("racetrack").hidden && (!roomForBoth.matches || this.#pockets.length > MOST_IN_A_RING);
    byId("swap").hidden = !takesTurns;
    byId("table").classList.toggle("takes-turns", takesTurns);
    this.#bringForward(false);
    this.#bend();
  }

  #bringForward(isForward) {
    byId("swap").ariaPressed = String(isForward);
    byId("table").classList.toggle("racetrack-forward", isForward);
  }

  /** Shares the pockets among the four sides, by their lengths. */
  #bend() {
    const rest = [...this.#pockets];
    const { clientWidth, clientHeight } = byId("racetrack");
    const fairShare = Math.round(((rest.length / 2) * clientWidth) / (clientWidth + clientHeight || 1));
    const long =
      rest.length > MOST_IN_A_RING ? rest.length : Math.min(fairShare, Math.floor((rest.length - 2) / 2));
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
  #pocketButton(segment, index) {
    const { pocket } = segment;
    const button = painted(
      this.#button(pocket, () => neighbours(pocket, byId("reach").value)),
      segment,
    );
    Object.assign(button, {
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
