/** Staged boosts. Under a boost plan, the server settles only a number of boosts and odds that the plan lists. */

import { NO_SPIN } from "./names.js";

/** The odds of a staged boost, which are the longest that the table allows, or nothing if it has no boosts. */
export function stagedOdds({ boost_plan, max_boost }) {
  if (!boost_plan) return max_boost;
  return boost_plan.counts.at(-1).count > 0 ? boost_plan.odds.at(-1).odds : undefined;
}

/** A draw's boosts, with one staged on `pocket`. */
export function withStagedBoost(table, { spin, boosts }, pocket) {
  return drawableBoosts(table, { spin, boosts: { ...boosts, [pocket]: stagedOdds(table) } }, pocket);
}

/**
 * The boosts nearest to a draw's that the table's plan can draw. Those on `kept` and on the winning pocket are
 * the last to be dropped, and the winning pocket is the last to gain one, so that no payout changes needlessly.
 */
export function drawableBoosts(table, { spin, boosts }, kept = spin) {
  const plan = table.boost_plan;
  if (!plan) return boosts;
  if (spin === NO_SPIN) return {};
  const isBoosted = (pocket) => Object.hasOwn(boosts, pocket);
  const boosted = [kept, spin, ...Object.keys(boosts)].filter(isBoosted);
  const pockets = new Set([...boosted, ...table.labels.filter((pocket) => pocket !== spin), spin]);
  const odds = plan.odds.map((entry) => entry.odds);
  const oddsOf = (pocket) => {
    if (!isBoosted(pocket)) return odds[0];
    return odds.includes(boosts[pocket]) ? boosts[pocket] : odds.at(-1);
  };
  const count = nearestCount(plan, Object.keys(boosts).length);
  return Object.fromEntries([...pockets].slice(0, count).map((pocket) => [pocket, oddsOf(pocket)]));
}

/** The least listed number that has room for all the boosts, or else the greatest. */
function nearestCount({ counts }, wanted) {
  return (counts.find(({ count }) => count >= wanted) ?? counts.at(-1)).count;
}
