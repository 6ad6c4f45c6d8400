/** Amounts are whole hundredths of a counter, so that half a counter is exact. */

export const COUNTER = 100;

const FRACTIONS = { 25: "¼", 50: "½", 75: "¾" };

export function total(amounts) {
  return amounts.reduce((sum, amount) => sum + amount, 0);
}

export function staked(bets) {
  return total(bets.map((bet) => bet.stake));
}

/** An amount in counters: "1,002½". */
export function figure(amount) {
  if (amount < 0) return `−${figure(-amount)}`;
  const fraction = FRACTIONS[amount % COUNTER];
  if (!fraction) return (amount / COUNTER).toLocaleString("en");
  return amount < COUNTER ? fraction : Math.floor(amount / COUNTER).toLocaleString("en") + fraction;
}

export function counters(amount) {
  return `${figure(amount)} ${amount > 0 && amount <= COUNTER ? "counter" : "counters"}`;
}
