/** The players and the banker, with their balances, and whose chip comes next. */

import { COUNTER, figure } from "../game/counters.js";
import { SEATS } from "../game/ledger.js";
import { byId, html } from "./dom.js";

export class Seats {
  #views = new Map();

  constructor({ onChoose }) {
    byId("seats").addEventListener("change", ({ target }) => onChoose({ player: target.value }));
  }

  render(game, chosen) {
    const { seats, inHand, bank, onFelt, in_play } = game.state.ledger;
    const ids = seats.map((seat) => seat.id);
    if (ids.join() !== [...this.#views.keys()].join()) this.#layOut(ids);

    // Each seat has room for the most that it could hold, and a fraction, so no win moves the seats.
    byId("company").style.setProperty(
      "--digits",
      Math.floor(in_play / COUNTER).toLocaleString("en").length + 1.5,
    );
    for (const seat of seats) {
      const { label, radio, name, balance } = this.#views.get(seat.id);
      radio.checked = seat.id === chosen;
      label.classList.toggle("out", game.isOut(seat));
      name.textContent = seat.name;
      balance.textContent = figure(seat.balance);
    }
    byId("bank").textContent = figure(bank);
    byId("tally").textContent =
      `Players ${figure(inHand)} + banker ${figure(bank)} + on the felt ${figure(onFelt)} = ${figure(inHand + bank + onFelt)}`;
  }

  #layOut(ids) {
    this.#views = new Map();
    const labels = ids.map((id) => {
      const radio = html("input", { type: "radio", name: "seat", value: id });
      const [name, balance] = [html("span", { class: "name" }), html("span", { class: "balance" })];
      const label = html("label", { class: `seat ${id}` }, radio, seatChip(id), name, balance);
      this.#views.set(id, { label, radio, name, balance });
      return label;
    });
    byId("seats").replaceChildren(...labels);
  }
}

export function seatNumber(id) {
  return SEATS.indexOf(id) + 1;
}

export function seatChip(id) {
  return html("span", { class: "chip", "aria-hidden": true }, seatNumber(id));
}
