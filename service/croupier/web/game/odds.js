/** Odds for the table to speak of. The server alone works out what is paid. */

import { ballsOf } from "./table.js";

/** What a stake of 1 wins at these odds. */
export function winnings(odds) {
  const [won, staked] = sides(odds);
  return won / staked;
}

/** The longest odds that a spot can be paid at. */
export function longestOdds(table, spot) {
  return boosted(table, spot, table.max_boost) ?? spot.pays_both ?? spot.pays;
}

/** The odds at which a spot won a draw, with the `boost` or `bothBalls` that lengthened them. */
export function winningOdds(table, spot, { spin, boosts }) {
  const boost = Object.hasOwn(boosts, spin) ? boosts[spin] : undefined;
  const odds = boosted(table, spot, boost);
  if (odds) return { odds, boost };
  const bothBalls = table.balls === 2 && ballsOf(spin).every((pocket) => spot.pockets.includes(pocket));
  return { odds: bothBalls ? spot.pays_both : spot.pays, bothBalls };
}

/** "24 in 54": a spot's segments among the wheel's or, with two balls, its chance in lowest terms. */
export function chance(table, { odds_against }) {
  const [against, wins] = sides(odds_against);
  const outOf = table.balls === 2 ? against + wins : table.wheel.length;
  return `${((wins * outOf) / (against + wins)).toLocaleString("en")} in ${outOf.toLocaleString("en")}`;
}

/** A spot's share of a boost on one of its pockets, if it has one that beats its own price. */
function boosted(table, { kind, pockets, pays }, boost) {
  if (!boost || !(kind === "straight" || table.boosted_kinds.includes(kind))) return undefined;
  const [won, staked] = sides(boost);
  const share = [won + staked - staked * pockets.length, staked * pockets.length];
  const odds = share.map((side) => side / commonFactor(...share)).join(":");
  return winnings(odds) > winnings(pays) ? odds : undefined;
}

function sides(odds) {
  return odds.split(":").map(Number);
}

function commonFactor(one, other) {
  return other === 0 ? Math.abs(one) : commonFactor(other, one % other);
}
