/** Sends requests, with a timeout and retries. */

import pRetry from "p-retry";

import type { Reply } from "./answers.js";
import { CancelledError, NoAnswerError, TimedOutError } from "./errors.js";

export interface ClientOptions {
  /** Sent as a bearer token. */
  apiKey?: string | undefined;
  /** The limit on each attempt, the answer's body included. The default is 30,000. */
  timeoutMs?: number;
  /** How many more times to try a call that gets no answer. The default is 3. */
  retries?: number;
  /** Replaces the global `fetch`, to add tracing or a TLS client certificate, say. */
  fetch?: typeof fetch;
}

export interface CallOptions {
  /** Ends the call, and any wait for a retry, with a `CancelledError`. */
  signal?: AbortSignal;
}

export interface Call<Answer> {
  path: string;
  /** A call with a request is a POST. */
  request?: object;
  read: (reply: Reply) => Answer;
  mayRepeat?: boolean;
}

const BACKOFF = { minTimeout: 100, maxTimeout: 2000, randomize: true };
// A longer timer overflows and fires at once.
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

export class Transport {
  readonly #base: string;
  readonly #headers: Record<string, string>;
  readonly #timeoutMs: number;
  readonly #retries: number;
  readonly #fetch: typeof fetch | undefined;

  constructor(url: string | URL, { apiKey, timeoutMs = 30_000, retries = 3, fetch }: ClientOptions) {
    if (apiKey !== undefined && !/^[!-~]+$/.test(apiKey)) {
      throw new TypeError("apiKey must be printable ASCII with no spaces.");
    }
    if (!Number.isInteger(timeoutMs) || timeoutMs < 1 || timeoutMs > LONGEST_TIMEOUT_MS) {
      throw new TypeError(`timeoutMs must be a whole number from 1 to ${LONGEST_TIMEOUT_MS}.`);
    }
    if (!Number.isInteger(retries) || retries < 0) {
      throw new TypeError("retries must be a whole number, 0 or more.");
    }
    this.#base = baseOf(url);
    this.#headers = apiKey ? { authorization: `Bearer ${apiKey}` } : {};
    this.#timeoutMs = timeoutMs;
    this.#retries = retries;
    this.#fetch = fetch;
  }

  async send<Answer>(call: Call<Answer>, { signal }: CallOptions = {}): Promise<Answer> {
    const { path, request, read, mayRepeat = true } = call;
    // Written once, so that a retry sends the same round even if the caller has changed the object since.
    const body = request && JSON.stringify(request, refuseNonFinite);
    try {
      return await pRetry(async () => read(await this.#attempt(this.#base + path, body, signal)), {
        ...BACKOFF,
        retries: mayRepeat ? this.#retries : 0,
        shouldRetry: ({ error }) => error instanceof NoAnswerError,
        signal,
      });
    } catch (error) {
      throw signal?.aborted ? new CancelledError("The call was cancelled.", { cause: signal.reason }) : error;
    }
  }

  async #attempt(url: string, body?: string, signal?: AbortSignal): Promise<Reply> {
    const timeout = AbortSignal.timeout(this.#timeoutMs);
    try {
      const response = await (this.#fetch ?? fetch)(url, {
        method: body ? "POST" : "GET",
        headers: { ...this.#headers, ...(body && { "content-type": "application/json" }) },
        body,
        // Croupier never redirects, and following one could turn a POST into a GET.
        redirect: "manual",
        signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
      });
      const contentType = response.headers.get("content-type") ?? "";
      return { url, status: response.status, contentType, body: await response.text() };
    } catch (cause) {
      throw timeout.aborted
        ? new TimedOutError(`No answer from ${url} within ${this.#timeoutMs} ms.`, { cause })
        : new NoAnswerError(`No answer from ${url}.`, { cause });
    }
  }
}

function baseOf(url: string | URL): string {
  const parts = URL.canParse(url) ? new URL(url) : undefined;
  if (!parts || !/^https?:$/.test(parts.protocol) || parts.href !== parts.origin + parts.pathname) {
    throw new TypeError("The URL must be like http://127.0.0.1:8080, with at most a path after it.");
  }
  return parts.href.replace(/\/$/, "");
}

/** JSON would write NaN as null, which the server reads as absent: a mistaken limit would vanish. */
function refuseNonFinite(key: string, value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) throw new TypeError(`${key} is ${value}.`);
  return value;
}
