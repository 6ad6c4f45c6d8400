import { readJson, readSvg, type Reply } from "./answers.js";
import {
  checkBatch,
  checkCatalog,
  checkDescription,
  checkDraw,
  checkSettlement,
  checkVerdict,
} from "./belonging.js";
import type {
  DescribeTableRequest,
  DescribeTableResponse,
  DrawSpinRequest,
  DrawSpinResponse,
  ListCatalogResponse,
  paths,
  SettleBatchRequest,
  SettleBatchResponse,
  SettleSpinRequest,
  SettleSpinResponse,
  Table,
  ValidateBetsRequest,
  ValidateBetsResponse,
} from "./schema.js";
import { type CallOptions, type ClientOptions, Transport } from "./transport.js";

/** A table by its names alone, with no overrides. */
export type TableNames = Pick<Table, "rule_set" | "payout_table">;

/** Croupier's REST calls. Amounts are whole minor units, and pockets are strings. */
export class Client {
  readonly #transport: Transport;

  constructor(url: string | URL, options: ClientOptions = {}) {
    this.#transport = new Transport(url, options);
  }

  /** Checks a slip before the spin. A bad bet is reported in `checks`, and does not reject the call. */
  validateBets(request: ValidateBetsRequest, options?: CallOptions): Promise<ValidateBetsResponse> {
    return this.#json({ path: "/v1/validate", request }, checkVerdict, options);
  }

  /** Settles one round. The same request always gets the same answer. */
  settleSpin(request: SettleSpinRequest, options?: CallOptions): Promise<SettleSpinResponse> {
    return this.#json({ path: "/v1/settle", request }, checkSettlement, options);
  }

  /** Settles independent rounds. A refused round gets its own `error`, and the others are settled. */
  settleBatch(request: SettleBatchRequest, options?: CallOptions): Promise<SettleBatchResponse> {
    return this.#json({ path: "/v1/settle-batch", request }, checkBatch, options);
  }

  /** A table's rules, felt, wheel and every legal spot, with its overrides applied. */
  describeTable(request: DescribeTableRequest, options?: CallOptions): Promise<DescribeTableResponse> {
    return this.#json({ path: "/v1/describe", request }, checkDescription, options);
  }

  /** Draws a pocket and any boosts. Retried only with `seeds`: without them, each call is a new draw. */
  async drawSpin(request: DrawSpinRequest, options?: CallOptions): Promise<DrawSpinResponse> {
    const { seeds } = request;
    const call = {
      path: "/v1/spin",
      request,
      mayRepeat: Boolean(seeds),
      secret: seeds?.server_seed ?? "",
    } as const;
    return this.#json(call, checkDraw, options);
  }

  /** The named rule sets and payout tables. */
  listCatalog(options?: CallOptions): Promise<ListCatalogResponse> {
    return this.#json({ path: "/v1/catalog" }, checkCatalog, options);
  }

  /** As `describeTable`, for a table with no overrides. */
  async getTable(names: TableNames, options?: CallOptions): Promise<DescribeTableResponse> {
    const table = {
      rule_set: names.rule_set,
      payout_table: names.payout_table === "" ? null : names.payout_table,
    };
    const read = (reply: Reply) => {
      const answer = readJson(reply) as DescribeTableResponse;
      checkDescription(answer, { table });
      return answer;
    };
    return this.#transport.send({ path: tablePath(table, ""), read }, options);
  }

  /** A table's felt as an SVG document. */
  async getLayout(names: TableNames, options?: CallOptions): Promise<string> {
    return this.#transport.send({ path: tablePath(names, "/layout.svg"), read: readSvg }, options);
  }

  async #json<Request extends object, Answer>(
    { request, ...call }: { path: keyof paths; request?: Request; mayRepeat?: boolean; secret?: string },
    check: (answer: Answer, request: Request) => void | Promise<void>,
    options?: CallOptions,
  ): Promise<Answer> {
    // Written once, so that retries and the check see the same round even if the caller changes the object.
    const body = request && JSON.stringify(request, exactNumber);
    const read = async (reply: Reply) => {
      const answer = readJson(reply) as Answer;
      await check(answer, JSON.parse(body ?? "{}") as Request);
      return answer;
    };
    return this.#transport.send({ ...call, body, read }, options);
  }
}

function tablePath({ rule_set, payout_table }: TableNames, suffix: string): string {
  const query = payout_table ? `?payout_table=${encodeURIComponent(payout_table)}` : "";
  return `/v1/tables/${encodeURIComponent(rule_set)}${suffix}${query}`;
}

/** Lets a number into JSON only if it arrives unchanged. */
function exactNumber(key: string, value: unknown): unknown {
  if (typeof value === "bigint") {
    if (Number.isSafeInteger(Number(value))) return Number(value);
    throw new TypeError(`${key} is too large: no number may exceed ${Number.MAX_SAFE_INTEGER}.`);
  }
  // JSON would write NaN as null, which the server reads as absent: a mistaken limit would vanish.
  if (typeof value === "number" && !Number.isFinite(value)) throw new TypeError(`${key} is ${value}.`);
  return value;
}
