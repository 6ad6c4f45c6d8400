/** The croupier's voice: the call, the result, what it paid and the recent numbers. */

import { figure, staked, total } from "../game/counters.js";
import { positionName, spinName } from "../game/names.js";
import { byId, html, setText } from "./dom.js";
import { outcome } from "./words.js";

const CALLS = {
  open: "Place your bets",
  spinning: "No more bets",
  unpaid: "The result stands",
  respin: "The bets stand",
  players: "The banker wins",
  bank: "The bank is broken",
};

export function announce({ phase, ruined, state }) {
  const { table, history, draw, last } = state;
  setText(byId("call"), CALLS[ruined ?? phase]);
  byId("refill").hidden = ruined !== "bank";
  byId("new-game").hidden = !ruined;
  byId("history").replaceChildren(...history.map((spin) => html("li", { class: table.colorOf(spin) }, spin)));

  // Old news keeps its room during a spin, so that the felt does not move under a finger.
  byId("game").classList.toggle("spinning", phase === "spinning");
  if (phase === "spinning") return;
  const unpaid = draw && `${spinName(table, draw.spin)}. It has not been paid yet.`;
  setText(byId("result"), unpaid ?? (last ? outcome(state) : ""));
  byId("payouts").replaceChildren(...(last && !last.called_off && !draw ? payoutTags(state) : []));
}

/** They stand beside the felt, where however many there are, none can cover another or a number. */
function payoutTags({ table, ledger, last }) {
  const notable = last.results.filter(({ outcome, payout, late }) => outcome === "won" || payout > 0 || late);
  const alike = Map.groupBy(notable, ({ player, position, outcome }) => `${player} ${position} ${outcome}`);
  return [...alike.values()].map((results) => {
    const [{ player, position, outcome, late }] = results;
    const paid = figure(total(results.map(({ payout }) => payout)));
    const other = late ? `late ${figure(staked(results))} ${outcome}` : `${outcome}, ${paid} back`;
    return html(
      "li",
      { class: `marked ${player} ${outcome}` },
      html("span", { class: "unseen" }, `${ledger.seat(player).name}: `),
      `${positionName(table, position)} `,
      html("b", {}, outcome === "won" ? `pays ${paid}` : other),
    );
  });
}
