/** The bets in words: those on the felt, and those last settled. */

import { figure, staked } from "../game/counters.js";
import { isPrisoner } from "../game/ledger.js";
import { byId, html, onPress, setAvailable } from "./dom.js";
import { fate, positionName } from "./words.js";

export function renderBetLists(game, onSurrender) {
  const { ledger, settlement } = game;
  const carried = ledger.carried.map((bet) =>
    isPrisoner(bet)
      ? row(game, bet, "imprisoned", surrenderButton(game, bet, onSurrender))
      : row(game, bet, "stands"),
  );
  const stacks = Map.groupBy(ledger.bets, (bet) => `${bet.position} ${bet.player}`);
  const placed = [...stacks.values()].map((bets) =>
    row(game, { ...bets[0], stake: staked(bets) }, `pays ${game.table.spot(bets[0].position).pays}`),
  );
  byId("lying").replaceChildren(...carried, ...placed);

  const results = settlement ? [...settlement.carried_results, ...settlement.results] : [];
  byId("settled").replaceChildren(...results.map((result) => row(game, result, fate(result))));
}

function row({ table, ledger }, bet, status, ...controls) {
  const wager = `: ${figure(bet.stake)} on ${positionName(table, bet.position)}`;
  return html(
    "li",
    { class: `seat-${ledger.seatOf(bet).number}` },
    html("span", { class: "wager" }, html("bdi", {}, bet.player), wager),
    html("span", { class: bet.payout > 0 ? "status paid" : "status" }, status),
    ...controls,
  );
}

function surrenderButton({ table, phase }, bet, onSurrender) {
  const label = `Surrender ${bet.player}'s bet on ${positionName(table, bet.position)}`;
  const button = html("button", { "aria-label": label }, "Surrender");
  setAvailable(button, phase === "open");
  onPress(button, () => onSurrender(bet.id));
  return button;
}
