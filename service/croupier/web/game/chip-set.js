/** The chips that suit a table's limits and the size of the game. */

import { COUNTER } from "./counters.js";
import { spotLimits } from "./limits.js";
import { longestOdds, winnings } from "./odds.js";

// In units, which are whole counters unless the limits call for others.
const CHIPS = [1, 5, 10, 25, 100];
// For a bank too small to cover a whole counter at the longest odds.
const SMALL_CHANGE = [50, 25, 10, 5, 1];

/**
 * Each of the `values` can be played somewhere when a game opens. The `usual` one meets every minimum and is
 * taken on every spot, unless the limits and the bank leave no such chip.
 */
export function chipSet({ table, ledger: { share } }) {
  const { step = 1, inside_min = 0, total_min = 0, total_max = Infinity } = table.limits;
  const inSteps = (amount) => Math.ceil(amount / step) * step;
  const spots = table.spots.map((spot) => {
    const { min = 1, max = Infinity } = spotLimits(table, spot);
    const limit = Math.min(max, total_max);
    return { min, limit, most: Math.min(limit, share, share / winnings(longestOdds(table, spot))) };
  });
  const each = (name) => spots.map((spot) => spot[name]);
  const least = inSteps(Math.max(1, inside_min, total_min, ...each("min")));
  const lowestLimit = Math.min(...each("limit"));
  const [anywhere, somewhere] = [Math.min(...each("most")), Math.max(...each("most"))];

  let unit = [COUNTER, COUNTER / 10, 1].map(inSteps).find((size) => size <= lowestLimit) ?? step;
  while (unit * CHIPS.at(-1) < least) unit *= 10;
  const ladder = CHIPS.map((count) => count * unit);
  const fits = (value) => value >= least && value <= anywhere && value % step === 0;
  const usual =
    [ladder[1], ...ladder, ...SMALL_CHANGE].find(fits) ??
    (least <= lowestLimit ? least : (ladder.findLast((value) => value <= lowestLimit) ?? unit));
  const values = [...new Set([usual, ...ladder.filter((value) => value <= somewhere)])];
  return { values: values.sort((a, b) => a - b).slice(0, CHIPS.length), usual };
}
