/** The players and the banker, with their balances, and whose chip comes next. */

import { figure } from "../game/counters.js";
import { byId, html } from "./dom.js";

export class Seats {
  #ledger;
  #views = [];

  constructor() {
    byId("seats").addEventListener("change", () => this.#colourChips());
  }

  get chosen() {
    return this.#views.find(({ radio }) => radio.checked).seat;
  }

  render(ledger) {
    if (ledger !== this.#ledger) this.#seat(ledger);
    for (const { seat, radio, balance } of this.#views) {
      radio.disabled = ledger.isOut(seat);
      balance.textContent = figure(seat.balance);
    }
    if (ledger.isOut(this.chosen)) {
      const next = this.#views.find(({ radio }) => !radio.disabled);
      if (next) next.radio.checked = true;
    }
    this.#colourChips();

    const { inHand, bank, onFelt } = ledger;
    byId("bank").textContent = figure(bank);
    byId("tally").textContent =
      `Players ${figure(inHand)} + banker ${figure(bank)} + on the felt ${figure(onFelt)} = ${figure(inHand + bank + onFelt)}`;
  }

  #seat(ledger) {
    this.#ledger = ledger;
    this.#views = ledger.seats.map((seat) => ({
      seat,
      radio: html("input", { type: "radio", name: "seat" }),
      balance: html("span", { class: "balance" }),
    }));
    this.#views[0].radio.checked = true;
    const labels = this.#views.map(({ seat, radio, balance }) =>
      html(
        "label",
        { class: `seat seat-${seat.number}` },
        radio,
        html("span", { class: "chip", "aria-hidden": true }, seat.number),
        html("span", { class: "name" }, seat.name),
        balance,
      ),
    );
    byId("seats").replaceChildren(...labels);
  }

  #colourChips() {
    byId("chips").className = `seat-${this.chosen.number}`;
  }
}
