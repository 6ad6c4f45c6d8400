/**
 * A table's limits in a player's words. The server alone enforces them, but its messages count minor units and
 * are written for programmers.
 */

import { counters, figure, staked } from "./counters.js";
import { capitalised, positionName, sentences } from "./names.js";

const INSIDE_KINDS = ["straight", "split", "zero_split", "street", "trio", "corner", "basket", "line"];
const FALLBACKS = { zero_split: "split", trio: "street" };

const LABELS = {
  min: "Least on a spot",
  max: "Most on a spot",
  inside_min: "Least on inside bets",
  total_min: "Least in a round",
  total_max: "Most in a round",
  step: "Chips in steps of",
  max_win: "Most won in a round",
};

/** Every limit of a table, as `[label, figure]`. */
export function limitList({ limits }) {
  const general = Object.entries(LABELS).map(([name, label]) => [label, limits[name]]);
  const byKind = Object.entries(limits.by_kind ?? {}).flatMap(([kind, { min, max }]) => [
    [`${capitalised(kind)}, least`, min],
    [`${capitalised(kind)}, most`, max],
  ]);
  return [...general, ...byKind].filter(([, bound]) => bound).map(([label, bound]) => [label, figure(bound)]);
}

/** The `min` and `max` that hold for a spot, where there are any. */
export function spotLimits({ limits }, { kind }) {
  return { ...limits, ...limits.by_kind?.[FALLBACKS[kind]], ...limits.by_kind?.[kind] };
}

/** Why the server refused one of a player's bets. `slip` is all that the player would have on the felt. */
export function explain({ reason, message }, table, name, slip) {
  const explanations = {
    ABOVE_MAXIMUM: () => sentences(chipCountNote(table, slip.at(-1)), excess(table, name, slip)),
    BELOW_MINIMUM: () => shortfall(table, name, slip),
    STAKE_NOT_DIVISIBLE: () => "That chip cannot be paid exactly there. Try another.",
  };
  return explanations[reason]?.() ?? message;
}

/** The minimum that a player's slip has yet to reach, if there is one. */
export function shortfall(table, name, slip) {
  const spots = spotTotals(table, slip);
  const short = spots.find(({ stake, min, isNew }) => isNew && stake < min);
  if (short)
    return `${name} has ${figure(short.stake)} on ${short.name}, and needs ${counters(short.min)} there.`;

  const { inside_min, total_min } = table.limits;
  const inside = spots.filter(({ kind }) => INSIDE_KINDS.includes(kind));
  if (inside.some(({ isNew }) => isNew) && staked(inside) < inside_min) {
    return `${name} has ${figure(staked(inside))} on inside bets, and needs ${counters(inside_min)} there.`;
  }
  if (staked(slip) < total_min) {
    return `${name} has bet ${figure(staked(slip))}, and needs ${counters(total_min)} in all.`;
  }
}

/** Why a bet costs more than the chosen chip, if it does. */
export function chipCountNote(table, { position, stake }) {
  const count = table.chipCount(position);
  return (
    count > 1 && `A bet on ${positionName(table, position)} is ${count} chips of ${figure(stake / count)}.`
  );
}

export function winCap({ limits }) {
  return `A player wins at most ${counters(limits.max_win)} in a round.`;
}

function excess(table, name, slip) {
  const over = spotTotals(table, slip).find(({ stake, max }) => stake > max);
  return over
    ? `${name} would have ${figure(over.stake)} on ${over.name}, and the most is ${counters(over.max)}.`
    : `${name} would have ${figure(staked(slip))} on the felt, and the most is ${counters(table.limits.total_max)}.`;
}

function spotTotals(table, slip) {
  const chips = slip.flatMap((bet) => table.spread(bet));
  return [...Map.groupBy(chips, (chip) => chip.position)].map(([position, bets]) => {
    const { kind } = table.spot(position);
    const { min, max } = spotLimits(table, { kind });
    const isNew = bets.some((bet) => bet.prison_depth === undefined);
    return { name: positionName(table, position), kind, stake: staked(bets), min, max, isNew };
  });
}
