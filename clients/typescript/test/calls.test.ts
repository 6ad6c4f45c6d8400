/** Every call, against a real server. Amounts come from the printed odds. */

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";

import {
  AuthenticationError,
  Client,
  type NamedBet,
  RefusedError,
  type SettleSpinRequest,
  UnexpectedAnswerError,
} from "croupier-client";

import { startServer } from "../scripts/server.js";

const apiKey = "key-for-the-client";
const examples = fileURLToPath(new URL("../../../docs/examples", import.meta.url));
const server = await startServer(`--api-keys=${apiKey}`, `--rules-dir=${examples}`);
after(server.stop);

const client = new Client(server.url, { apiKey });
const table = { rule_set: "american" };

function refusal(field: string, reason: string) {
  return (error: unknown) => {
    assert.ok(error instanceof RefusedError);
    assert.deepEqual(
      error.violations.map((violation) => [violation.field, violation.reason]),
      [[field, reason]],
    );
    return true;
  };
}

test("settleSpin pays a split at 17 to 1 and leaves a name untouched", async () => {
  const player = "<é> '玩家'";
  const bets = [
    { player, position: "20-17", stake: 10 },
    { player, position: "red", stake: 5 },
  ];
  const { players } = await client.settleSpin({ table, spin: "17", bets });
  assert.deepEqual(players, [{ player, stake: 15, carried_in: 0, payout: 180, held: 0 }]);
});

test("validateBets reports a bad bet in its answer", async () => {
  const bets = [
    { point: { x: 250, y: 150 }, stake: 2 },
    { position: "3-4", stake: 2 },
  ];
  const { valid, checks } = await client.validateBets({ table, bets });
  assert.equal(valid, false);
  assert.deepEqual(
    checks.map((check) => [check.position, check.max_payout, check.violation?.reason]),
    [
      ["1", 72, undefined],
      ["3-4", 0, "NOT_ON_LAYOUT"],
    ],
  );
});

test("settleBatch settles the good round and refuses the bad one", async () => {
  const bets = [{ position: "dozen-1", stake: 5 }];
  const { results } = await client.settleBatch({
    rounds: ["12", "37"].map((spin) => ({ table, spin, bets })),
  });
  assert.equal(results[0]?.settlement?.totals.payout, 15);
  assert.equal(results[1]?.error?.violations[0]?.reason, "INVALID_SPIN");
});

test("the largest round comes back whole", async () => {
  const bets = Array.from({ length: 100_000 }, () => ({ position: "odd", stake: 10_000_000 }));
  const { results, totals } = await client.settleSpin({ table, spin: "1", bets });
  assert.deepEqual([results.length, totals.payout], [100_000, 2_000_000_000_000]);
});

test("describeTable applies overrides, and getTable a payout table", async () => {
  const overridden = await client.describeTable({ table: { ...table, payouts: { straight: "30:1" } } });
  const named = await client.getTable({ ...table, payout_table: "multiplier" });
  assert.deepEqual([overridden.payouts.straight, named.payouts.straight], ["30:1", "29:1"]);
});

test("getLayout draws the felt", async () => {
  assert.match(await client.getLayout(table), /^<svg .*>00<.*<\/svg>$/s);
});

test("listCatalog names the 1939 game", async () => {
  const { rule_sets } = await client.listCatalog();
  assert.ok(rule_sets.some(({ name }) => name === "milton-bradley-1939"));
});

test("drawSpin gives a pocket of the wheel", async () => {
  const { spin } = await client.drawSpin({ table });
  assert.match(spin, /^(00?|[1-9]|[12]\d|3[0-6])$/);
});

test("free chips, limits, a spot's own price, open slips and named bets", async () => {
  const own = {
    rule_set: "european",
    position_payouts: { "first four": "6:1" },
    limits: { inside_min: 5, total_max: 1500, max_win: 1000 },
  };
  const bets = [
    { player: "a", position: "0-1-2-3", stake: 10 },
    { player: "b", position: "voisins", stake: 9, free: true },
    { player: "c", position: "0", stake: 100 },
  ];
  const { results, totals } = await client.settleSpin({ table: own, spin: "0", bets });
  assert.deepEqual(
    results.map(({ payout, free, capped }) => [payout, free, capped]),
    [
      [70, undefined, undefined],
      [22, true, undefined],
      [1100, undefined, 2500],
    ],
  );
  assert.deepEqual(totals, { stake: 110, carried_in: 0, payout: 1192, held: 0, free_stake: 9, capped: 2500 });

  const slip = { table: own, bets: [{ position: "17", stake: 1 }] };
  assert.equal((await client.validateBets(slip)).valid, false);
  assert.equal((await client.validateBets({ ...slip, open: true })).valid, true);

  const { position_payouts, limits, named_bets } = await client.describeTable({ table: own });
  assert.deepEqual([position_payouts, limits], [{ "0-1-2-3": "6:1" }, own.limits]);
  const voisins: NamedBet | undefined = named_bets.find(({ position }) => position === "voisins");
  assert.equal(voisins?.chips.find(({ position }) => position === "0-2-3")?.count, 2);
});

test("a refusal carries its violations", async () => {
  const bets = [{ position: "37", stake: 1 }];
  await assert.rejects(
    client.settleSpin({ table, spin: "1", bets }),
    refusal("bets[0].position", "UNKNOWN_POSITION"),
  );
  await assert.rejects(
    client.settleSpin({ table: { ...table, expect_digest: "sha256:0" }, spin: "1" }),
    refusal("table.expect_digest", "RULES_CHANGED"),
  );
});

test("a name with space around it, or in another case, is answered with the table's own", async () => {
  const typed = { rule_set: " American\n", payout_table: "MULTIPLIER " };
  const round = { table: typed, spin: "17" };
  for (const answer of [
    await client.settleSpin(round),
    (await client.settleBatch({ rounds: [round] })).results[0]?.settlement,
    await client.describeTable({ table: typed }),
    await client.getTable(typed),
  ]) {
    assert.deepEqual([answer?.rule_set, answer?.payout_table], ["american", "multiplier"]);
  }
});

test("a name in a URL stays a name", async () => {
  await assert.rejects(
    client.getTable({ rule_set: "american?#" }),
    refusal("table.rule_set", "UNKNOWN_RULE_SET"),
  );
  await assert.rejects(
    client.getLayout({ ...table, payout_table: "standard&x=1" }),
    refusal("table.payout_table", "UNKNOWN_PAYOUT_TABLE"),
  );
});

test("the types and the server agree that a pocket is a string", async () => {
  // @ts-expect-error A number cannot tell 0 from 00.
  await assert.rejects(client.settleSpin({ table, spin: 0 }), refusal("spin", "MALFORMED"));
});

test("a missing or wrong key is an AuthenticationError", async () => {
  await assert.rejects(new Client(server.url).listCatalog(), AuthenticationError);
  await assert.rejects(new Client(server.url, { apiKey: "wrong" }).drawSpin({ table }), AuthenticationError);
});

test("a wrong path is an UnexpectedAnswerError", async () => {
  await assert.rejects(new Client(`${server.url}/wrong`, { apiKey }).listCatalog(), UnexpectedAnswerError);
});

test("a stale answer is refused by every call", async () => {
  const cache = new Map<string, string>();
  const faultyCache: typeof fetch = async (url, request) => {
    const key = (url as string).replace(/tables\/.*/, "");
    if (!cache.has(key)) cache.set(key, await (await fetch(url, request)).text());
    return new Response(cache.get(key));
  };
  const cached = new Client(server.url, { apiKey, fetch: faultyCache });
  const refuses = async <Request>(
    what: string,
    call: (request: Request) => Promise<unknown>,
    first: Request,
    second: Request,
  ) => {
    await call(first);
    await assert.rejects(call(second), { name: "UnexpectedAnswerError", message: new RegExp(`its ${what}`) });
  };
  const bets = [{ position: "red", stake: 2 }];
  const round: SettleSpinRequest = { table, spin: "17", bets, round_id: "first" };
  const pinned = { ...table, expect_digest: "sha256:0" };
  const changes: Record<string, Partial<SettleSpinRequest>> = {
    "round id": { round_id: null },
    spin: { spin: "18" },
    "number of results": { bets: [] },
    "number of carried": { carried: [{ position: "red", stake: 2, prison_depth: 0 }] },
    "rule set": { table: { rule_set: "french" } },
    "payout table": { table: { ...table, payout_table: "multiplier" } },
    digest: { table: pinned },
  };
  const batch = (rounds: SettleSpinRequest[]) => cached.settleBatch({ rounds });

  for (const [what, change] of Object.entries(changes)) {
    await refuses(what, cached.settleSpin.bind(cached), round, { ...round, ...change });
    await refuses(what, batch, [round, round], [round, { ...round, ...change }]);
  }
  await refuses("number of rounds", batch, [round, round], [round]);
  await refuses("number of checks", cached.validateBets.bind(cached), { table, bets }, { table });
  await refuses("digest", cached.validateBets.bind(cached), { table, bets }, { table: pinned, bets });
  await refuses("rule set", cached.describeTable.bind(cached), { table }, { table: { rule_set: "french" } });
  await refuses("rule set", cached.getTable.bind(cached), table, { rule_set: "french" });
});

test("a BigInt amount is sent as its number", async () => {
  const { totals } = await client.settleSpin({
    // @ts-expect-error The types ask for numbers, but JavaScript callers keep money in BigInts.
    table: { ...table, limits: { max: 10n ** 12n } },
    spin: "17",
    // @ts-expect-error The same goes for a stake.
    bets: [{ position: "17", stake: 10n ** 12n }],
  });
  assert.equal(totals.payout, 36e12);
});

test("tags change no answer, and a malformed one is refused", async () => {
  const round = { table, spin: "17", bets: [{ position: "17", stake: 1 }] };
  const draw = { table, seeds: { server_seed: "s".repeat(32), nonce: 1 } };
  const tags = { currency: "EUR", table: "7" };

  assert.deepEqual(await client.settleSpin({ ...round, tags }), await client.settleSpin(round));
  assert.deepEqual(await client.drawSpin({ ...draw, tags }), await client.drawSpin(draw));
  const malformed = { table: "" };
  await assert.rejects(client.settleSpin({ ...round, tags: malformed }), refusal("tags.table", "MALFORMED"));
  await assert.rejects(client.drawSpin({ ...draw, tags: malformed }), refusal("tags.table", "MALFORMED"));
  const { results } = await client.settleBatch({
    rounds: [
      { ...round, tags: malformed },
      { ...round, tags },
    ],
  });
  assert.deepEqual(
    results.map(({ error, settlement }) => error?.violations[0]?.reason ?? settlement?.totals.payout),
    ["MALFORMED", 36],
  );
});

test("two balls, a money wheel and shared boosts", async () => {
  const payouts = async (rule_set: string, spin: string, positions: string[], boosts = {}) => {
    const bets = positions.map((position) => ({ position, stake: 10 }));
    const { results } = await client.settleSpin({ table: { rule_set }, spin, bets, boosts });
    return results.map(({ payout }) => payout);
  };
  assert.deepEqual(await payouts("example.two-balls", " 20 + 17", ["17", "17-20", "black"]), [180, 170, 40]);
  assert.deepEqual(await payouts("example.money-wheel", "joker", ["joker", "1"]), [410, 0]);
  assert.deepEqual(await payouts("example.shared-boosts", "17", ["16-17-18"], { 17: "499:1" }), [1666]);

  const { spin, color } = await client.drawSpin({ table: { rule_set: "example.two-balls" } });
  assert.match(spin, /^\d+\+\d+$/);
  assert.equal(color, undefined);
});
