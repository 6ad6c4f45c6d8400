/** The players and the banker, with their balances, and whose chip comes next. */

import { figure } from "../game/counters.js";
import { SEATS } from "../game/ledger.js";
import { byId, html } from "./dom.js";

export class Seats {
  #views = new Map();

  constructor({ onChoose }) {
    byId("seats").addEventListener("change", onChoose);
  }

  /** The id of the player who places the next chip. */
  get chosen() {
    return byId("seats").querySelector(":checked")?.value;
  }

  render(game) {
    const { seats, inHand, bank, onFelt } = game.state.ledger;
    const chosen = seats.find((seat) => seat.id === this.chosen);
    const ids = seats.map((seat) => seat.id);
    if (ids.join() !== [...this.#views.keys()].join()) this.#layOut(ids);

    const next = [chosen, ...seats].find((seat) => seat && !game.isOut(seat)) ?? seats[0];
    for (const seat of seats) {
      const { radio, name, balance } = this.#views.get(seat.id);
      Object.assign(radio, { checked: seat === next, disabled: game.isOut(seat) });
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
      this.#views.set(id, { radio, name, balance });
      return html("label", { class: `seat ${id}` }, radio, seatChip(id), name, balance);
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
