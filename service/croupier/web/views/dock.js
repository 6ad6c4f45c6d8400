/** The chips to play with, and the buttons beside them. */

import { figure } from "../game/counters.js";
import { isPrisoner } from "../game/ledger.js";
import { byId, html, onPress, setAvailable } from "./dom.js";
import { setMeaning } from "./presses.js";

const SPIN_LABELS = { open: "Spin", spinning: "Spin", unpaid: "Pay the result", respin: "Spin again" };

export class Dock {
  #values = [];

  constructor({ onChoose, onUndo, onClear, onSurrender, onSpin }) {
    byId("chips").addEventListener("change", ({ target }) => onChoose({ chip: Number(target.value) }));
    onPress(byId("undo"), onUndo);
    onPress(byId("clear"), onClear);
    onPress(byId("surrender"), onSurrender);
    onPress(byId("spin"), onSpin);
  }

  render(game, { player, chip, values }) {
    const { phase } = game;
    const { table, ledger } = game.state;
    this.#offerChips(values);
    byId("chips").className = player;
    byId("chips").querySelector(`[value="${chip}"]`).checked = true;
    byId("spin").textContent = SPIN_LABELS[phase];
    setMeaning(byId("spin"), phase === "spinning" ? null : phase);
    for (const id of ["undo", "clear"]) setAvailable(byId(id), phase === "open" && game.hasChips(player));
    // The button keeps its place while there is no prisoner, so that nothing moves when one is taken.
    byId("surrender").hidden = table.rules.zero_rule !== "prison";
    setAvailable(byId("surrender"), phase === "open" && ledger.carried.some(isPrisoner));
  }

  #offerChips(values) {
    if (values.join() === this.#values.join()) return;
    this.#values = values;
    const radio = (value) => html("input", { type: "radio", name: "chip", value });
    const face = (value) => html("span", { class: "chip" }, figure(value));
    byId("chips").replaceChildren(...values.map((value) => html("label", {}, radio(value), face(value))));
  }
}
