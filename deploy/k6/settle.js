// Settles rounds through both doors at a fixed rate, and checks every amount.
// docs/reference/deployment.md lists the settings.

import { check } from "k6";
import execution from "k6/execution";
import http from "k6/http";
import { Counter, Rate } from "k6/metrics";
import grpc from "k6/net/grpc";

import { firstMistake, randomRound, tableOf } from "./rounds.js";

const HTTP_URL = (__ENV.HTTP_URL || "http://127.0.0.1:8080").replace(/\/$/, "");
const GRPC_URL = __ENV.GRPC_URL || "grpc://127.0.0.1:50051";
const DOORS = (__ENV.DOORS || "rest,grpc").split(",");
const RULE_SETS = __ENV.RULE_SETS?.split(",");
const DURATION = __ENV.DURATION || "30s";
const RATE = wholeNumber("RATE", 100);
const PLAYERS = wholeNumber("PLAYERS", 5);
const VUS = wholeNumber("VUS", 50);
const MAX_P99_MS = wholeNumber("MAX_P99_MS", 250);
const AUTHORIZATION = __ENV.API_KEY ? { authorization: `Bearer ${__ENV.API_KEY}` } : {};
const TIMEOUT = "10s";
const LATENCY_OF = { rest: "http_req_duration", grpc: "grpc_req_duration" };

const correctRounds = new Counter("correct_rounds");
const wrongRounds = new Counter("wrong_rounds");
const failedCalls = new Rate("failed_calls");
const staked = new Counter("staked");
const paid = new Counter("paid");

export const options = {
  scenarios: {},
  // A dropped iteration is a round that was never sent, so the rate was not reached.
  thresholds: { dropped_iterations: ["count==0"] },
  summaryTrendStats: ["med", "p(99)", "p(99.9)", "max"],
};
for (const door of DOORS) {
  if (!(door in LATENCY_OF)) throw new Error(`DOORS takes rest and grpc, not "${door}".`);
  options.scenarios[door] = {
    executor: "constant-arrival-rate",
    exec: door === "rest" ? "settleOverRest" : "settleOverGrpc",
    rate: RATE,
    duration: DURATION,
    preAllocatedVUs: VUS,
  };
  Object.assign(options.thresholds, {
    [`wrong_rounds{scenario:${door}}`]: ["count==0"],
    [`correct_rounds{scenario:${door}}`]: ["count>0"],
    [`failed_calls{scenario:${door}}`]: ["rate<0.001"],
    [`${LATENCY_OF[door]}{scenario:${door}}`]: [`p(99)<${MAX_P99_MS}`],
  });
}

export function setup() {
  const names = RULE_SETS ?? lookUp("/v1/catalog").rule_sets.map(({ name }) => name);
  return names.map((name) => tableOf(lookUp(`/v1/tables/${name}`)));
}

export function settleOverRest(tables) {
  play(tables, (request) => {
    const headers = { ...AUTHORIZATION, "content-type": "application/json" };
    const response = http.post(`${HTTP_URL}/v1/settle`, JSON.stringify(request), { headers, timeout: TIMEOUT });
    if (response.status !== 200) throw new Error(response.error || `HTTP status ${response.status}`);
    return response.json();
  });
}

const client = new grpc.Client();
// Loaded before the run starts. Reflection would be repeated by every virtual user while the clock runs.
client.load(["../../proto"], "croupier/v1/settlement.proto");
let isConnected = false;

export function settleOverGrpc(tables) {
  play(tables, (request) => {
    if (!isConnected) {
      const plaintext = !GRPC_URL.startsWith("grpcs://");
      client.connect(GRPC_URL.replace(/^grpcs?:\/\//, ""), { plaintext, timeout: TIMEOUT });
      isConnected = true;
    }
    const parameters = { metadata: AUTHORIZATION, timeout: TIMEOUT };
    const response = client.invoke("croupier.v1.SettlementService/SettleSpin", request, parameters);
    if (response.status !== grpc.StatusOK) throw new Error(`gRPC ${response.status}: ${response.error?.message}`);
    return response.message;
  });
}

function play(tables, settle) {
  const table = tables[execution.scenario.iterationInTest % tables.length];
  const { request, expected } = randomRound(table, PLAYERS);
  let answer;
  try {
    answer = settle(request);
  } catch (error) {
    failedCalls.add(true);
    logOnce("A call failed", error);
    return;
  }
  failedCalls.add(false);
  const mistake = firstMistake(answer, expected);
  if (check(mistake, { "every amount is right": (found) => found === null })) {
    correctRounds.add(1);
    staked.add(expected.totals.stake);
    paid.add(expected.totals.payout);
  } else {
    wrongRounds.add(1);
    logOnce("A wrong amount", `${mistake}, in the answer to ${JSON.stringify(request)}`);
  }
}

const logged = new Set();

/** Once for each virtual user, so that a failing run does not drown in its own log. */
function logOnce(subject, detail) {
  if (!logged.has(subject)) console.error(`${subject}: ${detail}`);
  logged.add(subject);
}

function lookUp(path) {
  const response = http.get(HTTP_URL + path, { headers: AUTHORIZATION, timeout: TIMEOUT });
  if (response.status !== 200) execution.test.abort(`GET ${path} failed: ${response.body || response.error}`);
  return response.json();
}

function wholeNumber(name, fallback) {
  const value = Number(__ENV[name] || fallback);
  if (!Number.isInteger(value) || value < 1) throw new Error(`${name} must be a whole number above 0.`);
  return value;
}
