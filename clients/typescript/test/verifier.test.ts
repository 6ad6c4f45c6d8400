/** The verifier, against the vectors in the tests of two public verifiers, and against the server. */

import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { Client, commitmentTo, type DrawnTable, drawFromSeeds, verifyDraw } from "croupier-client";

import { startServer } from "../scripts/server.js";

const SEEDS = {
  server_seed: "18e93f4a7b5b58d2569765766d1b6c3296bbd8430d6f20249044d72f14720159",
  client_seed: "bb62964774",
  nonce: 1,
};
const DRAWN = {
  spin: "28",
  boosts: { "11": "99:1", "1": "49:1", "19": "49:1", "23": "49:1", "6": "49:1" },
  commitment: "92a94e8c23510695d92e123725ecd728e54bd251c0ec4b4c422bd16aa34567f9",
};
const EUROPEAN: DrawnTable = {
  wheel: Array.from({ length: 37 }, (_, index) => ({ pocket: String((index * 5) % 37), color: "red" })),
};
const MULTIPLIER: DrawnTable = {
  ...EUROPEAN,
  boost_plan: {
    counts: [1, 2, 3, 4, 5].map((count) => ({ count, weight: 1 })),
    odds: Object.entries({ 49: 60, 99: 22, 199: 9, 299: 4, 399: 3, 499: 2 }).map(([odds, weight]) => ({
      odds: `${odds}:1`,
      weight,
    })),
  },
};

// Labels that sort badly, and weights for which one word in seven is discarded and a product passes 2^53.
const AWKWARD = `
[rule_set]
name = "test.awkward"
payout_table = "test.awkward"
wheel = { clockwise = "b 10 00 toString 9 Z 0 1a 100", red = "9 10", green = "00" }
felt = { grid = { pockets = "b 10 00 toString 9 Z 0 1a 100", columns = 3, x = 0, y = 0, gap = 40 } }

[payout_table]
name = "test.awkward"
payouts = { straight = "2:1" }
max_boost = "9:1"

[payout_table.boost_plan]
counts = { 0 = 300_000_001, 2 = 300_000_001, 9 = 323_456_789 }
odds = { "5:2" = 500_000_003, "9:1" = 423_456_789 }
`;

// Unequal chances, with segments that are apart on the wheel: under a boost plan, and with two balls.
const REPEATS = `
[rule_set]
name = "test.awkward-repeats"
extends = "test.awkward"
wheel = { repeats = true, clockwise = "b*7 10 00 toString b 9*40 Z 0 1a*3 100 Z" }
`;
const TWO_BALLS = `
[rule_set]
name = "test.awkward-balls"
extends = "test.awkward-repeats"
payout_table = "standard"
balls = 2
`;

test("the published vectors", async () => {
  assert.deepEqual(await drawFromSeeds(EUROPEAN, SEEDS), { ...DRAWN, boosts: {} });
  assert.deepEqual(await drawFromSeeds(MULTIPLIER, SEEDS), DRAWN);
  assert.equal(await commitmentTo(SEEDS.server_seed), DRAWN.commitment);
  const seeds = {
    server_seed: "f7b51b19a4563681f2c1e00ef747884a",
    client_seed: "94ffb08138facf8cffa9c376d703aaed",
  };
  for (const [nonce, spin] of ["33", "6", "22"].entries()) {
    assert.equal((await drawFromSeeds(EUROPEAN, { ...seeds, nonce })).spin, spin);
  }
});

test("a verdict names each part of a claim that the seeds do not give", async () => {
  assert.deepEqual(await verifyDraw(MULTIPLIER, SEEDS, DRAWN), {
    valid: true,
    differences: [],
    drawn: DRAWN,
  });
  for (const [change, difference] of [
    [{ spin: "29" }, "spin"],
    [{ boosts: { ...DRAWN.boosts, "11": "49:1" } }, "boosts"],
    [{ boosts: { ...DRAWN.boosts, "2": "49:1" } }, "boosts"],
    [{ boosts: undefined }, "boosts"],
    [{ commitment: "0".repeat(64) }, "commitment"],
    [{ commitment: undefined }, "commitment"],
  ] as const) {
    const { valid, differences } = await verifyDraw(MULTIPLIER, SEEDS, { ...DRAWN, ...change });
    assert.deepEqual([valid, differences], [false, [difference]]);
  }
});

test("the second ball takes the next word, and a claim may name the balls in either order", async () => {
  const table = { ...EUROPEAN, balls: 2 };
  const block = createHmac("sha256", SEEDS.server_seed).update(`${SEEDS.client_seed}:1:0`).digest();
  const second = String(Math.floor((block.readUInt32BE(4) * 37) / 2 ** 32));
  const holds = async (spin: string) =>
    (await verifyDraw(table, SEEDS, { ...DRAWN, spin, boosts: {} })).valid;

  assert.equal((await drawFromSeeds(table, SEEDS)).spin, `28+${second}`);
  assert.deepEqual(await Promise.all([`28+${second}`, `${second}+28`, "28", "28+28"].map(holds)), [
    true,
    true,
    false,
    false,
  ]);
});

test("seeds that the server refuses are a TypeError", async () => {
  for (const change of [
    { server_seed: "a".repeat(31) },
    { server_seed: "a".repeat(65) },
    { server_seed: `${"a".repeat(40)}\n` },
    { client_seed: "a".repeat(129) },
    { client_seed: "\ud800" },
    { nonce: -1 },
    { nonce: 1.5 },
    { nonce: 2 ** 53 },
  ]) {
    await assert.rejects(drawFromSeeds(EUROPEAN, { ...SEEDS, ...change }), TypeError);
  }
});

test("the verifier and the server agree, on every built-in wheel and on awkward ones", async (context) => {
  const rules = await mkdtemp(join(tmpdir(), "croupier-rules-"));
  await writeFile(join(rules, "awkward.toml"), AWKWARD);
  await writeFile(join(rules, "repeats.toml"), REPEATS);
  await writeFile(join(rules, "balls.toml"), TWO_BALLS);
  const server = await startServer(`--rules-dir=${rules}`);
  context.after(() => server.stop().then(() => rm(rules, { recursive: true })));
  const client = new Client(server.url);
  const clientSeeds = [undefined, "", "a:1:0", "玩家 é\u0000", "🎰".repeat(128)];

  const tables = (await client.listCatalog()).rule_sets.flatMap(({ name }) => {
    const table = { rule_set: name, allow_player_edge: true };
    return name.startsWith("test.awkward")
      ? [table, table, table]
      : [table, { ...table, payout_table: "multiplier-drawn" }];
  });
  let count = 0;
  for (const table of tables) {
    const description = await client.describeTable({ table });
    for (const last = count + 25; count < last; count++) {
      const seeds = {
        server_seed: `~${count}`.padEnd(32 + (count % 33), "!"),
        client_seed: clientSeeds[count % clientSeeds.length],
        nonce: count % 2 ? count : Number.MAX_SAFE_INTEGER - count,
      };
      const { spin, boosts, commitment } = await client.drawSpin({ table, seeds });
      assert.deepEqual(await drawFromSeeds(description, seeds), { spin, boosts, commitment });
    }
  }
});
