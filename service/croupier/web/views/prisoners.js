/** The offer to surrender, beside the felt: once for each player's prisoners on a spot. */

import { figure, staked } from "../game/counters.js";
import { isPrisoner } from "../game/ledger.js";
import { positionName } from "../game/names.js";
import { byId, html, onPress, setAvailable } from "./dom.js";

export function renderPrisoners({ state, phase }, onSurrender) {
  const { table, ledger } = state;
  const cages = Map.groupBy(ledger.carried.filter(isPrisoner), (bet) => `${bet.position} ${bet.player}`);
  const buttons = [...cages.values()].map((bets) => {
    const [{ player, position }] = bets;
    const wager = `${ledger.seat(player).name}'s ${figure(staked(bets))} on ${positionName(table, position)}`;
    const button = html("button", { class: `marked ${player}` }, `Surrender ${wager}`);
    setAvailable(button, phase === "open");
    onPress(button, () => {
      // This button is about to go, and the focus must not fall on one that a second press would harm.
      byId("notice").focus({ preventScroll: true });
      onSurrender({ player, position });
    });
    return button;
  });
  byId("prisoners").replaceChildren(...buttons);
}
