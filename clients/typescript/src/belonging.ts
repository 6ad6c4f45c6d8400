/**
 * Checks that an answer has the shape of its call and belongs to its request, whatever a proxy or a cache
 * has done. Fields and values that a later server adds pass untouched.
 */

import { UnexpectedAnswerError } from "./errors.js";
import type {
  DescribeTableRequest,
  DescribeTableResponse,
  DrawSpinRequest,
  DrawSpinResponse,
  ListCatalogResponse,
  SettleBatchRequest,
  SettleBatchResponse,
  SettleSpinRequest,
  SettleSpinResponse,
  Table,
  ValidateBetsRequest,
  ValidateBetsResponse,
} from "./schema.js";
import { type Shape, amount, expectShape, flag, listOf, objectOf, text } from "./shapes.js";
import { commitmentTo } from "./verifier.js";

const SUMS = { stake: amount, carried_in: amount, payout: amount, held: amount };
const NAMES = { rule_set: text, payout_table: text, rules_digest: text };
const RESULTS = listOf(objectOf({ id: text, player: text, outcome: text, payout: amount, held: amount }));
const ANY_LIST = listOf(objectOf({}));

const SETTLEMENT = objectOf({
  ...NAMES,
  round_id: text,
  spin: text,
  results: RESULTS,
  carried_results: RESULTS,
  players: listOf(objectOf({ player: text, ...SUMS })),
  totals: objectOf(SUMS),
  carried: listOf(objectOf({ position: text, stake: amount })),
} satisfies Fields<SettleSpinResponse>);

const VERDICT = objectOf({
  valid: flag,
  rules_digest: text,
  checks: listOf(objectOf({ position: text, max_payout: amount })),
  exposure: listOf(objectOf({ pocket: text, payout: amount })),
} satisfies Fields<ValidateBetsResponse>);

const DRAW = objectOf({
  spin: text,
  round_id: text,
  rules_digest: text,
  boosts: objectOf({}),
} satisfies Fields<DrawSpinResponse>);

type Fields<Answer> = Partial<Record<keyof Answer, Shape>>;

export function checkSettlement(answer: SettleSpinResponse, request: SettleSpinRequest): void {
  expectShape(answer, SETTLEMENT);
  expect("round id", answer.round_id, request.round_id ?? "");
  // The server answers with each pocket as the table writes it, and with no space around it.
  const pockets = request.spin.split("+").map((pocket) => pocket.trim());
  expect("spin", answer.spin.toLowerCase(), pockets.join("+").toLowerCase());
  const listed = request.omit_results ? undefined : request;
  expect("number of results", answer.results.length, listed?.bets?.length ?? 0);
  expect("number of carried results", answer.carried_results.length, listed?.carried?.length ?? 0);
  expectTable(answer, request.table);
}

export function checkBatch(answer: SettleBatchResponse, { rounds }: SettleBatchRequest): void {
  expectShape(answer, objectOf({ results: ANY_LIST }));
  expect("number of rounds", answer.results.length, rounds.length);
  rounds.forEach((round, index) => {
    const { settlement, error } = answer.results[index] ?? {};
    expect("number of outcomes", [settlement, error].filter(Boolean).length, 1);
    if (settlement) checkSettlement(settlement, round);
    else expectShape(error, objectOf({ violations: ANY_LIST }));
  });
}

export function checkVerdict(answer: ValidateBetsResponse, request: ValidateBetsRequest): void {
  expectShape(answer, VERDICT);
  expect("number of checks", answer.checks.length, request.bets?.length ?? 0);
  expect("digest", answer.rules_digest, request.table.expect_digest);
}

export function checkDescription(answer: DescribeTableResponse, { table }: DescribeTableRequest): void {
  expectShape(answer, objectOf({ ...NAMES, wheel: ANY_LIST, cells: ANY_LIST, spots: ANY_LIST }));
  expectTable(answer, table);
}

export async function checkDraw(answer: DrawSpinResponse, request: DrawSpinRequest): Promise<void> {
  expectShape(answer, DRAW);
  const hasTwoBalls = answer.spin.includes("+");
  if (!hasTwoBalls) expectShape(answer, objectOf({ color: text }));
  expect("round id", answer.round_id, request.round_id ?? "");
  const commitment = request.seeds ? await commitmentTo(request.seeds.server_seed) : "";
  expect("commitment", answer.commitment ?? "", commitment);
  expect("digest", answer.rules_digest, request.table.expect_digest);
}

export function checkCatalog(answer: ListCatalogResponse): void {
  expectShape(answer, objectOf({ rule_sets: ANY_LIST, payout_tables: ANY_LIST }));
}

function expectTable(answer: DescribeTableResponse | SettleSpinResponse, table: Table): void {
  // The server takes a name with space around it or in another case, and answers with its own spelling.
  const plain = (name?: string | null) => name?.trim().toLowerCase();
  expect("rule set", plain(answer.rule_set), plain(table.rule_set));
  expect("payout table", plain(answer.payout_table), plain(table.payout_table));
  expect("digest", answer.rules_digest, table.expect_digest);
}

/** `asked` is absent where the request leaves the choice to the server. */
function expect<Value>(what: string, found: Value, asked: Value | null | undefined): void {
  if (found === (asked ?? found)) return;
  const [its, ours] = [found, asked].map((value) => JSON.stringify(value).slice(0, 200));
  throw new UnexpectedAnswerError(`The answer is not to this request: its ${what} is ${its}, not ${ours}.`);
}
