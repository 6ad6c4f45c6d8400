/** The croupier's voice: the call, the result, what it paid and the recent numbers. */

import { figure, staked, total } from "../game/counters.js";
import { positionName, spinName } from "../game/names.js";
import { ballsOf } from "../game/table.js";
import { byId, html, setText } from "./dom.js";
import { howWon, outcome, unpaidResult } from "./outcomes.js";
import { painted } from "./paint.js";

const CALLS = {
  open: "Place your bets",
  spinning: "No more bets",
  unpaid: "The result stands",
  respin: "The bets stand",
  players: "The banker wins",
  bank: "The bank is broken",
};

export function announce({ phase, ruined, state }, player) {
  const { table, history, draw, last } = state;
  setText(byId("call"), CALLS[ruined ?? phase]);
  const ball = (label) => painted(html("span", {}, label), table.pocket(label));
  byId("history").replaceChildren(
    ...history.map((spin) => html("li", { "aria-label": spinName(table, spin) }, ...ballsOf(spin).map(ball))),
  );

  byId("game").classList.toggle("spinning", phase === "spinning");
  if (phase === "spinning") return;
  setText(byId("result"), draw ? unpaidResult(state) : last ? outcome(state) : "");
  byId("payouts").replaceChildren(...(last && !last.called_off && !draw ? payoutTags(state, player) : []));
}

/** The tags stand beside the felt, where none can cover a number. The `chosen` player's come first, as few may fit. */
function payoutTags(state, chosen) {
  const { table, ledger, last } = state;
  const notable = last.results.filter(({ outcome, payout, late }) => outcome === "won" || payout > 0 || late);
  notable.sort((a, b) => (b.player === chosen) - (a.player === chosen));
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
      outcome === "won" ? ` ${howWon(state, results[0])}` : "",
    );
  });
}
