/** The chips to play with, and the buttons beside them. */

import { figure } from "../game/counters.js";
import { chipValues } from "../game/limits.js";
import { byId, html, onPress, setAvailable } from "./dom.js";

const SPIN_LABELS = { open: "Spin", spinning: "Spin", unpaid: "Pay the result", respin: "Spin again" };

export class Dock {
  #values = [];

  constructor({ onUndo, onClear, onSpin }) {
    onPress(byId("undo"), onUndo);
    onPress(byId("clear"), onClear);
    onPress(byId("spin"), onSpin);
  }

  get chip() {
    return Number(byId("chips").querySelector(":checked").value);
  }

  /** `player` is the one who places the next chip. */
  render({ state, phase }, player) {
    this.#offerChips(chipValues(state.table));
    byId("chips").className = player;
    byId("spin").textContent = SPIN_LABELS[phase];
    setAvailable(byId("spin"), phase !== "spinning");
    const hasChips = state.ledger.bets.some((bet) => bet.player === player);
    for (const id of ["undo", "clear"]) setAvailable(byId(id), phase === "open" && hasChips);
  }

  #offerChips(values) {
    if (values.join() === this.#values.join()) return;
    this.#values = values;
    const radios = values.map((value) => html("input", { type: "radio", name: "chip", value }));
    radios[1].checked = true;
    const face = (value) => html("span", { class: "chip" }, figure(value));
    byId("chips").replaceChildren(...radios.map((radio, at) => html("label", {}, radio, face(values[at]))));
  }
}
