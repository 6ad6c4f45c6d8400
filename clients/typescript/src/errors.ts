import type { Violation } from "./schema.js";

/** The root of everything that a call rejects with. */
export class CroupierError extends Error {
  override name = "CroupierError";
  /** The call's `X-Request-Id`, as the server gave it or else as it was sent. */
  declare requestId?: string;
}

/** The request is faulty, and nothing was settled. Sending it again will not help. */
export class RefusedError extends CroupierError {
  override name = "RefusedError";

  constructor(
    message: string,
    readonly violations: readonly Violation[],
  ) {
    super(message);
  }
}

/** The server wants an API key, or another one. */
export class AuthenticationError extends CroupierError {
  override name = "AuthenticationError";
}

/** The server could not be reached, or the connection broke. All but an unseeded draw is safe to repeat. */
export class NoAnswerError extends CroupierError {
  override name = "NoAnswerError";
  /** How long the server asked the caller to wait, if it did. */
  retryAfterMs?: number;
}

/** No whole answer came within the timeout. */
export class TimedOutError extends NoAnswerError {
  override name = "TimedOutError";
}

/** The server is at capacity or shutting down, and shed the request. */
export class OverloadedError extends NoAnswerError {
  override name = "OverloadedError";
}

/** Something answered, but not as Croupier does, or not to this request. Check the URL and any proxy. */
export class UnexpectedAnswerError extends CroupierError {
  override name = "UnexpectedAnswerError";
}

/** The caller's signal ended the call. `cause` is the signal's reason. */
export class CancelledError extends CroupierError {
  override name = "CancelledError";
}
