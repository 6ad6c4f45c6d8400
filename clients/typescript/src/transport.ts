/** Sends requests, with a timeout and retries. */

import pRetry from "p-retry";

import type { Reply } from "./answers.js";
import { CancelledError, CroupierError, NoAnswerError, TimedOutError } from "./errors.js";
import { hideSecrets } from "./secrets.js";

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
  /** The limit on each attempt of this call, in place of the client's. */
  timeoutMs?: number;
  /** Extra headers for this call. */
  headers?: Record<string, string>;
  /** Names the call in the server's logs and traces, and on its error. 1 to 128 visible ASCII characters. */
  requestId?: string;
}

export interface Call<Answer> {
  path: string;
  /** A call with a body is a POST. */
  body?: string;
  read: (reply: Reply) => Answer | Promise<Answer>;
  mayRepeat?: boolean;
  /** A part of the body that no error may repeat. */
  secret?: string;
}

const REQUEST_ID = "x-request-id";
const BACKOFF = { minTimeout: 100, maxTimeout: 2000, randomize: true };
const LONGEST_RETRY_AFTER_MS = 30_000;
const RESERVED_HEADER = /^(content-.*|connection|expect|host|keep-alive|te|transfer-encoding|upgrade)$/i;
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
    checkTimeout(timeoutMs);
    if (!Number.isInteger(retries) || retries < 0) {
      throw new TypeError("retries must be a whole number, 0 or more.");
    }
    this.#base = baseOf(url);
    this.#headers = apiKey ? { authorization: `Bearer ${apiKey}` } : {};
    this.#timeoutMs = timeoutMs;
    this.#retries = retries;
    this.#fetch = fetch;
  }

  async send<Answer>(call: Call<Answer>, options: CallOptions = {}): Promise<Answer> {
    const { path, body, read, mayRepeat = true, secret = "" } = call;
    const { signal, timeoutMs = this.#timeoutMs, requestId } = options;
    checkTimeout(timeoutMs);
    if (requestId !== undefined && !/^[!-~]{1,128}$/.test(requestId)) {
      throw new TypeError("requestId must be 1 to 128 visible ASCII characters.");
    }
    const ownHeaders = checkedHeaders(options.headers ?? {});
    const headers: Record<string, string> = {
      ...this.#headers,
      ...(body && { "content-type": "application/json" }),
      ...ownHeaders,
      ...(requestId && { [REQUEST_ID]: requestId }),
    };
    const request = { method: body ? "POST" : "GET", headers, body, signal };
    let knownId: string | undefined;
    const attempt = async () => {
      knownId = undefined;
      const reply = await this.#attempt(this.#base + path, request, timeoutMs);
      knownId = reply.headers.get(REQUEST_ID) ?? undefined;
      return read(reply);
    };
    try {
      return await pRetry(attempt, {
        ...BACKOFF,
        retries: mayRepeat ? this.#retries : 0,
        shouldRetry: ({ error }) => error instanceof NoAnswerError && waitAsAsked(error, signal),
        signal,
      });
    } catch (thrown) {
      const error = signal?.aborted
        ? new CancelledError("The call was cancelled.", { cause: signal.reason })
        : thrown;
      hideSecrets(error, [secret, ...credentialsIn({ ...this.#headers, ...ownHeaders })]);
      knownId ??= headers[REQUEST_ID];
      if (knownId && error instanceof CroupierError) error.requestId = knownId;
      throw error;
    }
  }

  async #attempt(url: string, request: RequestInit, timeoutMs: number): Promise<Reply> {
    const timeout = AbortSignal.timeout(timeoutMs);
    try {
      const response = await (this.#fetch ?? fetch)(url, {
        ...request,
        // Croupier never redirects, and following one could turn a POST into a GET.
        redirect: "manual",
        signal: request.signal ? AbortSignal.any([request.signal, timeout]) : timeout,
      });
      return { url, status: response.status, headers: response.headers, body: await response.text() };
    } catch (cause) {
      throw timeout.aborted
        ? new TimedOutError(`No answer from ${url} within ${timeoutMs} ms.`, { cause })
        : new NoAnswerError(`No answer from ${url}.`, { cause });
    }
  }
}

/** Resolves to whether to try again. The usual backoff follows, which spreads callers out. */
async function waitAsAsked({ retryAfterMs = 0 }: NoAnswerError, signal?: AbortSignal): Promise<boolean> {
  if (retryAfterMs > LONGEST_RETRY_AFTER_MS || signal?.aborted) return false;
  await new Promise<void>((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, retryAfterMs);
    signal?.addEventListener("abort", wake);
  });
  return true;
}

function checkTimeout(timeoutMs: number): void {
  if (!Number.isInteger(timeoutMs) || timeoutMs < 1 || timeoutMs > LONGEST_TIMEOUT_MS) {
    throw new TypeError(`timeoutMs must be a whole number from 1 to ${LONGEST_TIMEOUT_MS}.`);
  }
}

/** `fetch` would fail on a bad header as if the network had, and put its value in the message. */
function checkedHeaders(headers: Record<string, string>): Record<string, string> {
  const entries = Object.entries(headers).map(([name, value]): [string, string] => {
    if (!/^[\w.-]+$/.test(name))
      throw new TypeError("A header's name is ASCII letters, digits, '-', '_' and '.'.");
    if (RESERVED_HEADER.test(name)) throw new TypeError(`The header ${name} is reserved by HTTP.`);
    if (!/^[ -~]*$/.test(value)) throw new TypeError(`The header ${name} must be printable ASCII.`);
    return [name.toLowerCase(), value];
  });
  return Object.fromEntries(entries);
}

/** Any header of the caller's may be a credential, which follows the name of its scheme, if it has one. */
function credentialsIn(headers: Record<string, unknown>): string[] {
  return Object.values(headers).map((value) => String(value).replace(/^(Basic|Bearer) +/i, ""));
}

/** A password with a slash in it can parse as a port and a path, so no `@` is allowed anywhere. */
function baseOf(url: string | URL): string {
  const parts = URL.canParse(url) && !String(url).includes("@") ? new URL(url) : undefined;
  if (!parts || !/^https?:$/.test(parts.protocol) || parts.href !== parts.origin + parts.pathname) {
    throw new TypeError(
      "The URL must be like http://127.0.0.1:8080, with no user or password, and at most a path after it.",
    );
  }
  return parts.href.replace(/\/$/, "");
}
