/** Reads an HTTP reply as an answer or an error. */

import {
  AuthenticationError,
  type CroupierError,
  NoAnswerError,
  OverloadedError,
  RefusedError,
  TimedOutError,
  UnexpectedAnswerError,
} from "./errors.js";
import type { Problem } from "./schema.js";

export interface Reply {
  url: string;
  status: number;
  headers: Headers;
  body: string;
}

// Some of these come from a proxy in front of the server.
const ERRORS: Partial<Record<number, typeof CroupierError>> = {
  401: AuthenticationError,
  403: AuthenticationError,
  408: TimedOutError,
  429: OverloadedError,
  502: NoAnswerError,
  503: OverloadedError,
  504: TimedOutError,
};

export function readJson(reply: Reply): object {
  const answer = reply.status === 200 ? parseObject(reply.body) : undefined;
  if (!answer) throw failure(reply);
  return answer;
}

export function readSvg(reply: Reply): string {
  const isSvg = reply.headers.get("content-type")?.startsWith("image/svg+xml");
  if (reply.status !== 200 || !isSvg) throw failure(reply);
  return reply.body;
}

function failure({ url, status, headers, body }: Reply): CroupierError {
  const { detail, violations }: Partial<Problem> = parseObject(body) ?? {};
  if (detail && Array.isArray(violations) && violations.length > 0)
    return new RefusedError(detail, violations);
  const Failure = ERRORS[status] ?? UnexpectedAnswerError;
  const error = new Failure(`HTTP ${status} from ${url}: ${detail ?? "The body is not one of Croupier's."}`);
  if (error instanceof NoAnswerError) error.retryAfterMs = parseRetryAfter(headers.get("retry-after") ?? "");
  return error;
}

/** The header holds whole seconds, or a date that starts with the day's name. */
function parseRetryAfter(header: string): number | undefined {
  if (/^\d+$/.test(header)) return 1000 * Number(header);
  const date = /^[A-Z]/.test(header) ? Date.parse(header) : NaN;
  return Number.isNaN(date) ? undefined : Math.max(0, date - Date.now());
}

function parseObject(text: string): object | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === "object" && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}
