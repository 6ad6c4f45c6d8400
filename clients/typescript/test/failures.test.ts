/** What the client does when the network, or something in front of the server, misbehaves. */

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { test, type TestContext } from "node:test";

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

const reply =
  (status: number, body = ""): Behaviour =>
  (response) =>
    response.writeHead(status).end(body);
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
  const { url, requests } = await scripted(
    context,
    hangUp,
    reply(503),
    breakOff,
    reply(200, '{"spin":"17"}'),
  );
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

test("drawSpin is never sent twice", async (context) => {
  for (const behaviour of [hangUp, breakOff, reply(503)]) {
    const { url, requests } = await scripted(context, behaviour);
    await assert.rejects(new Client(url).drawSpin({ table }), NoAnswerError);
    assert.equal(requests.length, 1);
  }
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

test("an error from fetch becomes the cause of a CroupierError", async (context) => {
  const { url } = await scripted(context, reply(200, "{}"));
  const cause = new TypeError("Failed to fetch");
  const client = new Client(url, { retries: 0, fetch: () => Promise.reject(cause) });
  await assert.rejects(
    client.listCatalog(),
    (error) => error instanceof CroupierError && error.cause === cause,
  );
});

test("a number that JSON would turn into null is never sent", async (context) => {
  const { url, requests } = await scripted(context, reply(200, "{}"));
  await assert.rejects(
    new Client(url).validateBets({ table: { ...table, limits: { max: NaN } } }),
    /max is NaN/,
  );
  assert.deepEqual(requests, []);
});

test("bad settings are refused at once, without repeating a secret", () => {
  const isDiscreet = (error: unknown) => error instanceof TypeError && !error.message.includes("secret");
  for (const url of [
    "",
    "localhost:8080",
    "grpc://localhost",
    "http://a:secret@localhost",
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
});
