/** The croupier's voice: the call, the result, the recent numbers and a line of advice. */

import { byId, html, setText } from "./dom.js";
import { payments, spinName } from "./words.js";

const CALLS = {
  open: "Place your bets",
  spinning: "No more bets",
  unpaid: "The result stands",
  respin: "The bets stand",
};
const RECENT = 10;

export function announce(game) {
  const { phase, ledger, table, history } = game;
  const isOver = phase === "open" && ledger.seats.every((seat) => ledger.isOut(seat));
  setText(byId("call"), isOver ? "The banker wins" : CALLS[phase]);
  setText(byId("result"), isOver ? `${news(game)} Seat the players for a new game.` : news(game));
  const recent = history.slice(0, RECENT).map((spin) => html("li", { class: table.cell(spin).color }, spin));
  byId("history").replaceChildren(...recent);
}

export function notify(text, { isProblem = false } = {}) {
  setText(byId("notice"), text);
  byId("notice").classList.toggle("problem", isProblem);
}

function news({ phase, table, settlement, unpaidResult }) {
  if (unpaidResult) return `${spinName(table, unpaidResult.spin)}. It has not been paid yet.`;
  if (phase === "spinning" || !settlement) return "";
  if (settlement.spin === "void") return payments(settlement);
  return `${spinName(table, settlement.spin)}. ${payments(settlement)}`;
}
