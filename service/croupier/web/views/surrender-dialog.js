/** The form that asks which prisoners to give up, and says what comes back. */

import { figure, staked, total } from "../game/counters.js";
import { IllegalMove } from "../game/errors.js";
import { isPrisoner, refund } from "../game/ledger.js";
import { positionName } from "../game/names.js";
import { openForm } from "./dialogs.js";
import { byId, html } from "./dom.js";
import { surrenderNews } from "./outcomes.js";

export function askToSurrender(game, onDone) {
  const { table, ledger } = game.state;
  const cages = Map.groupBy(ledger.carried.filter(isPrisoner), (bet) => `${bet.position} ${bet.player}`);
  const offers = [...cages.values()].map((bets) => ({ bets, box: html("input", { type: "checkbox" }) }));
  const rows = offers.map(({ bets, box }) => {
    const [{ player, position }] = bets;
    const wager = `${ledger.seat(player).name}'s ${figure(staked(bets))} on ${positionName(table, position)}`;
    const text = html(
      "span",
      { class: `marked ${player}` },
      `${wager}, for ${figure(total(bets.map(refund)))} back`,
    );
    return html("label", {}, box, text);
  });
  byId("prisoners").replaceChildren(...rows);
  offers[0].box.checked = offers.length === 1;
  byId("deep-prison").hidden = table.rules.max_prison_depth === 1;

  const move = async (signal) => {
    const ids = offers.flatMap(({ bets, box }) => (box.checked ? bets.map(({ id }) => id) : []));
    if (ids.length === 0) throw new IllegalMove("Tick a prisoner first.");
    const results = await game.surrender(ids, signal);
    return surrenderNews(game.state, results);
  };
  openForm(byId("surrender-dialog"), move, onDone);
}
