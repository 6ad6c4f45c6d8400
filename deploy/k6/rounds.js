// Makes rounds for a table, and works out what each must pay from the odds that the table publishes.

const CHIPS = [25, 100, 100, 100, 500, 500, 2500];
const MOST_BETS_A_PLAYER = 8;
// Repeats are weights: single numbers and even-money bets are the most played.
const FAVOURITE_KINDS = ["straight", "straight", "straight", "split", "even_money", "even_money"];
const AMOUNTS = ["stake", "payout", "held"];
// ISO 4217 reserves this currency for tests, so a report keeps these rounds apart from real ones.
const TAGS = { currency: "XTS" };

const pick = (items) => items[Math.floor(Math.random() * items.length)];
const parseOdds = (text) => text.split(":").map(Number);

/**
 * Keeps what is needed of a DescribeTable answer. Each virtual user decodes this on its first round, so a
 * spot stays as text until it is played: a thousand objects each would stall k6 and distort the latency.
 */
export function tableOf(description) {
  const spotsByKind = {};
  for (const { kind, position, pockets, pays } of description.spots) {
    (spotsByKind[kind] ??= []).push([position, pays, ...pockets].join(" "));
  }
  return {
    ruleSet: description.rule_set,
    zeroRule: description.rules.zero_rule,
    roundsDown: description.rules.rounding === "down",
    pockets: description.wheel.map(({ pocket }) => pocket),
    boostPlan: description.boost_plan,
    boostedKinds: ["straight", ...(description.boosted_kinds ?? [])],
    spares: Object.fromEntries(description.spares.map(({ pocket, positions }) => [pocket, positions])),
    kinds: [...Object.keys(spotsByKind), ...FAVOURITE_KINDS.filter((kind) => kind in spotsByKind)],
    spotsByKind: Object.fromEntries(Object.entries(spotsByKind).map(([kind, spots]) => [kind, spots.join(";")])),
  };
}

/** A SettleSpin request, and the amounts that its answer must hold. */
export function randomRound(table, playerCount) {
  const spin = pick(table.pockets);
  const boosts = randomBoosts(table);
  const bets = [];
  const results = [];
  const players = [];
  for (let seat = 1; seat <= playerCount; seat++) {
    const player = `player-${seat}`;
    const firstBet = bets.length;
    for (let left = 1 + Math.floor(Math.random() * MOST_BETS_A_PLAYER); left > 0; left--) {
      const spot = randomSpot(table);
      // A table that refuses to round needs a stake that divides, both in half and by the odds.
      const stake = pick(CHIPS) * (table.roundsDown ? 1 : 2 * spot.odds[1]);
      bets.push({ id: `bet-${bets.length}`, player, position: spot.position, stake });
      results.push({ stake, ...fate(table, spot, stake, spin, boosts[spin]) });
    }
    players.push(sum(results.slice(firstBet)));
  }
  const roundId = `k6-${crypto.randomUUID()}`;
  return {
    request: { table: { rule_set: table.ruleSet }, round_id: roundId, tags: TAGS, spin, boosts, bets },
    expected: { results, players, totals: sum(players) },
  };
}

/** Where an answer first departs from the expected amounts, or null. */
export function firstMistake(answer, expected) {
  for (const list of ["results", "players"]) {
    if (answer?.[list]?.length !== expected[list].length) {
      return `${list} has ${answer?.[list]?.length} entries, not ${expected[list].length}`;
    }
    for (const [index, amounts] of expected[list].entries()) {
      const mistake = mistakeIn(answer[list][index], amounts);
      if (mistake) return `${list}[${index}].${mistake}`;
    }
  }
  const mistake = mistakeIn(answer.totals, expected.totals);
  return mistake && `totals.${mistake}`;
}

function randomSpot(table) {
  const kind = pick(table.kinds);
  const [position, pays, ...pockets] = pick(table.spotsByKind[kind].split(";")).split(" ");
  return { kind, position, pockets, odds: parseOdds(pays) };
}

/** Boosts that the table's plan could have drawn, since the server refuses any others. */
function randomBoosts({ boostPlan, pockets }) {
  const boosts = {};
  if (boostPlan) {
    const { count } = pickByWeight(boostPlan.counts);
    while (Object.keys(boosts).length < count) boosts[pick(pockets)] = pickByWeight(boostPlan.odds).odds;
  }
  return boosts;
}

function pickByWeight(entries) {
  let left = Math.floor(Math.random() * entries.reduce((total, { weight }) => total + weight, 0));
  return entries.find(({ weight }) => (left -= weight) < 0);
}

function fate(table, spot, stake, spin, boost) {
  if (spot.pockets.includes(spin)) {
    const isBoosted = boost && table.boostedKinds.includes(spot.kind);
    const boosted = isBoosted ? payoutAt(parseOdds(boost), stake, spot.pockets.length) : 0;
    return { payout: Math.max(payoutAt(spot.odds, stake), boosted), held: 0 };
  }
  const isSpared = table.spares[spin]?.includes(spot.position);
  return {
    payout: isSpared && table.zeroRule === "half" ? Math.floor(stake / 2) : 0,
    held: isSpared && table.zeroRule === "prison" ? stake : 0,
  };
}

/** A spot that shares a boost is paid on the part of its stake that lies on the boosted pocket. */
function payoutAt([winnings, per], stake, shares = 1) {
  return Math.floor((stake * (winnings + per)) / (per * shares));
}

function sum(entries) {
  const totals = { stake: 0, payout: 0, held: 0 };
  for (const entry of entries) {
    for (const name of AMOUNTS) totals[name] += entry[name];
  }
  return totals;
}

function mistakeIn(actual, expected) {
  // k6 gives a protobuf int64 as text.
  const name = AMOUNTS.find((each) => String(actual?.[each]) !== String(expected[each]));
  return name ? `${name} is ${actual?.[name]}, not ${expected[name]}` : null;
}
