/** How the table speaks of what has been settled. */

import { drawableBoosts } from "../game/boosts.js";
import { counters, figure, staked, total } from "../game/counters.js";
import { winCap } from "../game/limits.js";
import { listed, NO_SPIN, positionName, sentences, spinName, VOID } from "../game/names.js";
import { winningOdds } from "../game/odds.js";

/** The result that awaits payment, and any change that its boosts need before the server will settle it. */
export function unpaidResult({ table, draw }) {
  const result = `${spinName(table, draw.spin)}. It has not been paid yet.`;
  const [saved, paid] = [draw.boosts, drawableBoosts(table, draw)].map(
    (boosts) => new Map(Object.entries(boosts)),
  );
  const isSame = (pocket) => saved.get(pocket) === paid.get(pocket);
  if ([...saved.keys(), ...paid.keys()].every(isSame)) return result;
  const boost = (boosts) => boosts.get(draw.spin) ?? "no boost";
  const effect = isSame(draw.spin)
    ? "That changes no payout."
    : `So ${draw.spin} gets ${boost(paid)} in place of ${boost(saved)}.`;
  return `${result} This table cannot draw the staged boosts, and uses the nearest that it can. ${effect}`;
}

/** The last settlement, and how each player came out of it. */
export function outcome({ table, ledger, last }) {
  const { spin, results, called_off } = last;
  if (called_off) return sentences(called_off, results.length > 0 && "Every stake has been returned.");
  const players = ledger.seats.map(({ id, name }) => {
    const own = results.filter(({ player }) => player === id);
    return own.length > 0 && `${name} ${listed(fortunes(own, spin))}.`;
  });
  const isCapped = results.some(({ capped }) => capped);
  return sentences(spin !== VOID && `${spinName(table, spin)}.`, ...players, isCapped && winCap(table));
}

/** What became of one bet of the last settlement. */
export function fate(state, result) {
  const { outcome, payout, capped, late } = result;
  if (late) return `late, ${outcome}`;
  const paid = payout > 0 && outcome !== "returned";
  return [
    outcome === "won" ? `won ${howWon(state, result)}` : outcome,
    paid && `paid ${figure(payout)}`,
    capped && "capped",
  ]
    .filter(Boolean)
    .join(", ");
}

/** "at 17:1" or, for a bet on several spots, "on 5-8 at 17:1". */
export function howWon({ table, last }, { position, pays, chips }) {
  const atOdds = (position, paid) => {
    const spot = table.spot(position);
    const { odds, boost, bothBalls } = winningOdds(table, spot, last);
    const why = spot.kind === "straight" ? ", boosted" : `, sharing the ${boost} boost on ${last.spin}`;
    return `at ${paid ?? odds}${boost ? why : ""}${bothBalls ? " with both balls" : ""}`;
  };
  if (table.spot(position)) return atOdds(position, pays);
  const winners = chips.filter(({ payout }) => payout > 0);
  return listed(winners.map((chip) => `on ${positionName(table, chip.position)} ${atOdds(chip.position)}`));
}

export function surrenderNews({ table, ledger }, results) {
  const cages = Map.groupBy(results, ({ player, position }) => `${player} ${position}`);
  const news = [...cages.values()].map((cage) => {
    const [{ player, position }] = cage;
    const wager = `${figure(staked(cage))} on ${positionName(table, position)}`;
    const back = figure(total(cage.map(({ payout }) => payout)));
    return `${ledger.seat(player).name} surrenders ${wager}, and gets ${back} back.`;
  });
  return sentences(...news);
}

export function leavingNews(leavers) {
  const news = leavers.map(({ name, balance, refunded }) => {
    const fromFelt = refunded > 0 ? `, ${figure(refunded)} of them back from the felt` : "";
    return `${name} leaves with ${counters(balance)}${fromFelt}.`;
  });
  return sentences(...news);
}

/** The net result first, and then whatever it leaves unsaid. */
function fortunes(results, spin) {
  const net = total(results.map(({ payout, held, stake }) => payout + held - stake));
  const held = total(results.map((result) => result.held));
  const stakeOf = (fate) => staked(results.filter((result) => result.outcome === fate));
  const [released, returned, forfeited, surrendered] = [
    "released",
    "returned",
    "forfeited",
    "surrendered",
  ].map(stakeOf);
  const isDecided = results.some((result) => result.outcome === "won" || result.outcome === "lost");
  const causes = [
    forfeited && `${figure(forfeited)} forfeited as late`,
    surrendered && `${figure(surrendered)} surrendered`,
  ].filter(Boolean);
  const cause = causes.length > 0 ? ` (${listed(causes)})` : "";
  return [
    net > 0 && `wins ${figure(net)}${cause}`,
    net < 0 && `loses ${figure(-net)}${cause}`,
    net === 0 && (isDecided || !(held || released || returned)) && `breaks even${cause}`,
    held && `has ${figure(held)} ${spin === NO_SPIN ? "standing" : "imprisoned"}`,
    released && `has ${figure(released)} released`,
    returned && `has ${spin === VOID ? "" : "a late "}${figure(returned)} returned`,
  ].filter(Boolean);
}
