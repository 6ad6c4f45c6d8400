/** What the client does when the network, or something in front of the server, misbehaves. */

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { test, type TestContext } from "node:test";
import { inspect } from "node:util";

import {
  CancelledError,
  Client,
  CroupierError,
  NoAnswerError,
  OverloadedError,
  RefusedError,
  TimedOutError,
  UnexpectedAnswerError,
} from "croupier-client";

type Behaviour = (response: ServerResponse) => unknown;

const table = { rule_set: "american" };
const round = { table, spin: "17" };
const settlement = {
  round_id: "",
  rule_set: "american",
  payout_table: "standard",
  rules_digest: "sha256:0",
  spin: "17",
  results: [],
  carried_results: [],
  players: [],
  totals: { stake: 0, carried_in: 0, payout: 0, held: 0 },
  carried: [],
};

const reply =
  (status: number, body = ""): Behaviour =>
  (response) =>
    response.writeHead(status).end(body);
const answer = (value: unknown) => reply(200, JSON.stringify(value));
const shed =
  (retryAfter: string): Behaviour =>
  (response) =>
    response.writeHead(503, { "retry-after": retryAfter }).end();
const hangUp: Behaviour = (response) => response.destroy();
const breakOff: Behaviour = (response) => response.write("{", () => response.destroy());
const stall: Behaviour = (response) => response.write("{");

/** A server that meets each request with the next behaviour, and then repeats the last. */
async function scripted(context: TestContext, ...behaviours: Behaviour[]) {
  const requests: { path?: string; body: string }[] = [];
  const server = createServer((request, response) => {
    void text(request).then((body) => {
      requests.push({ path: request.url, body });
      (behaviours[requests.length - 1] ?? behaviours.at(-1))?.(response);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  context.after(() => {
    server.close().closeAllConnections();
  });
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests };
}

test("a call that gets no answer is sent again unchanged", async (context) => {
  const { url, requests } = await scripted(context, hangUp, reply(503), breakOff, answer(settlement));
  const changing = { ...round };
  const settling = new Client(`${url}/roulette/`).settleSpin(changing);
  changing.spin = "0";

  assert.equal((await settling).spin, "17");
  assert.deepEqual(requests, Array(4).fill({ path: "/roulette/v1/settle", body: JSON.stringify(round) }));
});

test("retries run out with the last error", async (context) => {
  const { url, requests } = await scripted(context, hangUp, reply(503));
  await assert.rejects(new Client(url, { retries: 1 }).listCatalog(), OverloadedError);
  assert.equal(requests.length, 2);
});

test("a draw without seeds is never sent twice", async (context) => {
  for (const behaviour of [hangUp, breakOff, reply(503)]) {
    const { url, requests } = await scripted(context, behaviour);
    await assert.rejects(new Client(url).drawSpin({ table, round_id: "r", seeds: null }), NoAnswerError);
    assert.equal(requests.length, 1);
  }
});

test("a seeded draw is retried, and its answer must be to its own request", async (context) => {
  const seeds = { server_seed: "s".repeat(32), nonce: 0 };
  const commitment = createHash("sha256").update(seeds.server_seed).digest("hex");
  const drawn = { spin: "1", color: "red", round_id: "r", rules_digest: "sha256:1", boosts: {}, commitment };
  const request = { table, round_id: "r", seeds };
  const { url, requests } = await scripted(context, hangUp, reply(503), answer(drawn));
  const client = new Client(url);

  assert.deepEqual(await client.drawSpin(request), drawn);
  assert.equal(requests.length, 3);
  for (const [change, words] of [
    [{ round_id: "other" }, /its round id/],
    [{ round_id: undefined }, /its round id/],
    [{ seeds: { ...seeds, server_seed: "t".repeat(32) } }, /its commitment/],
    [{ seeds: undefined }, /its commitment/],
    [{ table: { ...table, expect_digest: "sha256:2" } }, /its digest/],
  ] as const) {
    await assert.rejects(client.drawSpin({ ...request, ...change }), words);
  }
});

test("a draw that lacks its round id, its digest or its boosts is refused", async (context) => {
  const drawn = { spin: "1", color: "red", round_id: "", rules_digest: "sha256:1", boosts: {} };
  for (const field of ["round_id", "rules_digest", "boosts"]) {
    const { url } = await scripted(context, answer({ ...drawn, [field]: undefined }));
    await assert.rejects(new Client(url).drawSpin({ table }), new RegExp(`answer.${field} is missing`));
  }
});

test("an error has the server's request id, or else the one sent", async (context) => {
  const seen: unknown[] = [];
  const named: Behaviour = (response) => {
    seen.push(response.req.headers["x-request-id"]);
    response.writeHead(200, { "x-request-id": "theirs" }).end("{}");
  };
  const client = new Client((await scripted(context, named, named, hangUp)).url, { retries: 0 });

  await assert.rejects(client.settleSpin(round), { requestId: "theirs" });
  await assert.rejects(client.getTable(table, { requestId: "ours" }), { requestId: "theirs" });
  await assert.rejects(client.settleSpin(round, { requestId: "ours" }), { requestId: "ours" });
  await assert.rejects(client.settleSpin(round, { requestId: "two words" }), TypeError);
  assert.deepEqual(seen, [undefined, "ours"]);
});

test("a refusal is not retried", async (context) => {
  const violations = [{ field: "spin", reason: "INVALID_SPIN", message: "No such pocket." }];
  const { url, requests } = await scripted(
    context,
    reply(422, JSON.stringify({ detail: "Refused.", violations })),
  );
  await assert.rejects(new Client(url).settleSpin(round), new RefusedError("Refused.", violations));
  assert.equal(requests.length, 1);
});

test("the timeout covers an answer that starts and never ends", async (context) => {
  const { url } = await scripted(context, stall);
  const client = new Client(url, { timeoutMs: 100, retries: 0 });
  await assert.rejects(client.listCatalog({ signal: new AbortController().signal }), TimedOutError);
});

test("a signal ends the call and its retries", async (context) => {
  const controller = new AbortController();
  const { url, requests } = await scripted(context, () => {
    controller.abort("The player left.");
  });
  await assert.rejects(
    new Client(url).settleSpin(round, { signal: controller.signal }),
    (error) => error instanceof CancelledError && error.cause === "The player left.",
  );
  assert.equal(requests.length, 1);
});

test("an answer that is not Croupier's is reported once", async (context) => {
  const redirect: Behaviour = (response) => response.writeHead(302, { location: "/login" }).end();
  for (const behaviour of [reply(200, "<html>"), reply(200, "null"), reply(500), redirect]) {
    const { url, requests } = await scripted(context, behaviour);
    await assert.rejects(new Client(url).settleSpin(round), UnexpectedAnswerError);
    await assert.rejects(new Client(url).getLayout(table), UnexpectedAnswerError);
    assert.equal(requests.length, 2);
  }
});

test("no call takes an empty object or list for its answer", async (context) => {
  for (const nothing of [{}, []]) {
    const client = new Client((await scripted(context, answer(nothing))).url);
    for (const call of [
      () => client.settleSpin(round),
      () => client.settleBatch({ rounds: [round] }),
      () => client.validateBets({ table }),
      () => client.describeTable({ table }),
      () => client.getTable(table),
      () => client.drawSpin({ table }),
      () => client.listCatalog(),
    ]) {
      await assert.rejects(call, UnexpectedAnswerError);
    }
  }
});

test("an amount that is missing or inexact is named", async (context) => {
  for (const payout of [undefined, "180", 1.5, 2 ** 53]) {
    const players = [{ ...settlement.totals, player: "", payout }];
    const { url } = await scripted(context, answer({ ...settlement, players }));
    await assert.rejects(new Client(url).settleSpin(round), /answer\.players\[0\]\.payout/);
  }
});

test("a round of a batch has a settlement or an error", async (context) => {
  for (const result of [{}, null, { error: {} }, { settlement, error: { violations: [] } }]) {
    const { url } = await scripted(context, answer({ results: [result] }));
    await assert.rejects(new Client(url).settleBatch({ rounds: [round] }), UnexpectedAnswerError);
  }
});

test("a spin may come back as the table writes it", async (context) => {
  const { url } = await scripted(context, answer({ ...settlement, spin: "Eagle" }));
  assert.equal((await new Client(url).settleSpin({ table, spin: " eAGLE " })).spin, "Eagle");
});

test("a later server's values and fields come through, and a carried bet goes back whole", async (context) => {
  const bet = { id: "", player: "", position: "red", stake: 4 };
  const later = {
    ...settlement,
    color: "blue",
    jackpot: { level: 2 },
    results: [{ ...bet, outcome: "doubled", kind: "rainbow", payout: 0, held: 4 }],
    carried: [{ ...bet, prison_depth: 1, voucher: { code: "x" } }],
  };
  const violations = [{ field: "", reason: "NEW_REASON", message: "No.", hint: 1 }];
  const refusal = reply(422, JSON.stringify({ detail: "No.", violations }));
  const { url, requests } = await scripted(context, answer(later), refusal);
  const client = new Client(url);

  const first = await client.settleSpin({ ...round, bets: [bet] });
  assert.deepEqual(first, later);
  await assert.rejects(client.settleSpin({ ...round, carried: first.carried }), { violations });
  assert.deepEqual(JSON.parse(requests[1]?.body ?? ""), { ...round, carried: later.carried });
});

test("a retry waits as long as the server asks", async (context) => {
  const { url } = await scripted(context, shed("1"), shed("soon"), answer(settlement));
  const started = performance.now();
  await new Client(url).settleSpin(round);
  assert.ok(performance.now() - started >= 1000);
});

test("a long wait is left to the caller", async (context) => {
  for (const header of ["3600", new Date(Date.now() + 3_600_000).toUTCString()]) {
    const { url, requests } = await scripted(context, shed(header));
    await assert.rejects(
      new Client(url).settleSpin(round),
      (error) => error instanceof OverloadedError && Math.round((error.retryAfterMs ?? 0) / 600_000) === 6,
    );
    assert.equal(requests.length, 1);
  }
});

test("a signal ends the wait that the server asked for", { timeout: 20_000 }, async (context) => {
  const { url } = await scripted(context, shed("30"));
  await assert.rejects(
    new Client(url).settleSpin(round, { signal: AbortSignal.timeout(200) }),
    CancelledError,
  );
});

test("a call's timeout and headers are that call's alone", async (context) => {
  const seen: unknown[] = [];
  const note: Behaviour = (response) => {
    seen.push([response.req.headers["x-request-id"], response.req.headers.authorization]);
    answer(settlement)(response);
  };
  const client = new Client((await scripted(context, note, note, stall)).url, {
    apiKey: "usual",
    retries: 0,
  });

  await client.settleSpin(round, { headers: { "X-Request-Id": "one", Authorization: "Bearer other" } });
  await client.settleSpin(round);
  await assert.rejects(client.settleSpin(round, { timeoutMs: 50 }), /within 50 ms/);
  assert.deepEqual(seen, [
    ["one", "Bearer other"],
    [undefined, "Bearer usual"],
  ]);
});

test("an error from fetch becomes the cause of a CroupierError", async (context) => {
  const { url } = await scripted(context, reply(200, "{}"));
  const cause = new TypeError("Failed to fetch");
  const client = new Client(url, { retries: 0, fetch: () => Promise.reject(cause) });
  await assert.rejects(
    client.listCatalog(),
    (error) => error instanceof CroupierError && error.cause === cause,
  );
});

test("a number that JSON cannot hold exactly is never sent", async (context) => {
  const { url, requests } = await scripted(context, reply(200, "{}"));
  await assert.rejects(
    new Client(url).validateBets({ table: { ...table, limits: { max: NaN } } }),
    /max is NaN/,
  );
  await assert.rejects(
    // @ts-expect-error The types ask for numbers.
    new Client(url).validateBets({ table, bets: [{ position: "17", stake: 2n ** 53n + 1n }] }),
    /stake is too large: no number may exceed 9007199254740991/,
  );
  assert.deepEqual(requests, []);
});

test("bad settings are refused at once, without repeating a secret", async (context) => {
  const isDiscreet = (error: unknown) => error instanceof TypeError && !inspect(error).includes("secret");
  for (const url of [
    "",
    "localhost:8080",
    "grpc://localhost",
    "http://a:secret@localhost",
    "http://a:/secret@localhost",
    "http://localhost?a",
  ]) {
    assert.throws(() => new Client(url), isDiscreet);
  }
  for (const options of [
    { apiKey: "secret\n" },
    { apiKey: "" },
    { timeoutMs: 0 },
    { timeoutMs: 2 ** 31 },
    { retries: -1 },
  ]) {
    assert.throws(() => new Client("http://localhost", options), isDiscreet);
  }
  const client = new Client((await scripted(context, hangUp)).url);
  for (const header of [
    ["a b", "secret"],
    ["a", "secret\r\n"],
    ["Content-Length", "1"],
  ] as const) {
    await assert.rejects(client.listCatalog({ headers: { [header[0]]: header[1] } }), isDiscreet);
  }
  await assert.rejects(client.listCatalog({ timeoutMs: 0 }), isDiscreet);
});

test("no error repeats a secret that comes back in an answer", async (context) => {
  const server_seed = "1234567890".repeat(4);
  const quote = ({ req }: ServerResponse) => `${req.rawHeaders.join(" ")} ${server_seed}`;
  const proxy: Behaviour = (response) => reply(401, JSON.stringify({ detail: quote(response) }))(response);
  const echo: Behaviour = (response) => response.socket?.end(quote(response));
  const isDiscreet = (error: unknown) => {
    assert.doesNotMatch(inspect(error, { depth: null }), /of-the-house|of-the-proxy|1234567890/);
    return true;
  };
  for (const behaviour of [proxy, echo]) {
    const { url } = await scripted(context, behaviour);
    const client = new Client(url, { apiKey: "key-of-the-house", retries: 0 });
    const headers = { "X-Token": "key-of-the-proxy" };
    await assert.rejects(
      client.drawSpin({ table, seeds: { server_seed, nonce: 0 } }, { headers }),
      isDiscreet,
    );
    await assert.rejects(
      // @ts-expect-error A seed is a string, but one of digits may be kept as a BigInt.
      client.drawSpin({ table, seeds: { server_seed: BigInt(server_seed), nonce: 0 } }),
      isDiscreet,
    );
  }
});
