import { readJson, readSvg } from "./answers.js";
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
import { type Call, type CallOptions, type ClientOptions, Transport } from "./transport.js";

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
    return this.#json({ path: "/v1/validate", request }, options);
  }

  /** Settles one round. The same request always gets the same answer. */
  settleSpin(request: SettleSpinRequest, options?: CallOptions): Promise<SettleSpinResponse> {
    return this.#json({ path: "/v1/settle", request }, options);
  }

  /** Settles independent rounds. A refused round gets its own `error`, and the others are settled. */
  settleBatch(request: SettleBatchRequest, options?: CallOptions): Promise<SettleBatchResponse> {
    return this.#json({ path: "/v1/settle-batch", request }, options);
  }

  /** A table's rules, felt, wheel and every legal spot, with its overrides applied. */
  describeTable(request: DescribeTableRequest, options?: CallOptions): Promise<DescribeTableResponse> {
    return this.#json({ path: "/v1/describe", request }, options);
  }

  /** Draws a pocket. Never retried: each call is a new draw. */
  drawSpin(request: DrawSpinRequest, options?: CallOptions): Promise<DrawSpinResponse> {
    return this.#json({ path: "/v1/spin", request, mayRepeat: false }, options);
  }

  /** The named rule sets and payout tables. */
  listCatalog(options?: CallOptions): Promise<ListCatalogResponse> {
    return this.#json({ path: "/v1/catalog" }, options);
  }

  /** As `describeTable`, for a table with no overrides. */
  async getTable(names: TableNames, options?: CallOptions): Promise<DescribeTableResponse> {
    const answer = await this.#transport.send({ path: tablePath(names, ""), read: readJson }, options);
    return answer as DescribeTableResponse;
  }

  /** A table's felt as an SVG document. */
  async getLayout(names: TableNames, options?: CallOptions): Promise<string> {
    return this.#transport.send({ path: tablePath(names, "/layout.svg"), read: readSvg }, options);
  }

  async #json<Answer>(call: Omit<Call<Answer>, "read"> & { path: keyof paths }, options?: CallOptions) {
    return (await this.#transport.send({ ...call, read: readJson }, options)) as Answer;
  }
}

function tablePath({ rule_set, payout_table }: TableNames, suffix: string): string {
  const query = payout_table ? `?payout_table=${encodeURIComponent(payout_table)}` : "";
  return `/v1/tables/${encodeURIComponent(rule_set)}${suffix}${query}`;
}
