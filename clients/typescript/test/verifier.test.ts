/** The verifier, with no server. The vectors are from the tests of two public verifiers. */

import assert from "node:assert/strict";
import { test } from "node:test";

import { commitmentTo, type DrawnTable, drawFromSeeds, verifyDraw } from "croupier-client";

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
