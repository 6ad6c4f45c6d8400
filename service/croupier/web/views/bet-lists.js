/** The bets in words: those on the felt, and those last settled. */

import { figure, staked } from "../game/counters.js";
import { positionName } from "../game/names.js";
import { standing } from "../game/state.js";
import { byId, html } from "./dom.js";
import { fate } from "./outcomes.js";
import { price } from "./words.js";

export function renderBetLists(state) {
  const { ledger, last } = state;
  const stacks = Map.groupBy(ledger.lying, (bet) => `${bet.position} ${bet.player} ${standing(state, bet)}`);
  const lying = [...stacks.values()].map((bets) =>
    row(state, { ...bets[0], stake: staked(bets) }, prospect(state, bets[0])),
  );
  byId("lying").replaceChildren(...lying);
  byId("settled").replaceChildren(
    ...(last?.results ?? []).map((result) => row(state, result, fate(state, result))),
  );
}

function prospect(state, bet) {
  const spot = state.table.spot(bet.position);
  const live = spot ? `pays ${price(spot)}` : `${state.table.chipCount(bet.position)} chips`;
  return { live, prisoner: "imprisoned", late: "late" }[standing(state, bet)];
}

function row({ table, ledger }, bet, status) {
  const wager = `: ${figure(bet.stake)} on ${positionName(table, bet.position)}`;
  return html(
    "li",
    { class: `marked ${bet.player}` },
    html("span", { class: "wager" }, html("bdi", {}, ledger.seat(bet.player).name), wager),
    html("span", { class: bet.outcome === "won" ? "status paid" : "status" }, status),
  );
}
