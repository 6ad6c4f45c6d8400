/** Croupier's REST calls. URLs are relative, so the table also works under a path prefix. */

const TIMEOUT_SECONDS = 10;
const GATEWAY_STATUSES = [502, 503, 504];
/** ISO 4217 reserves XTS for tests, so a round log keeps the table's counters apart from real money. */
const TAGS = { currency: "XTS" };

/** No usable answer came. The same request may succeed later. */
export class RequestFailed extends Error {}

/** The server understood the request and will not take it, however often it is sent. */
export class RequestRefused extends Error {
  constructor({ field, reason, message }) {
    super(message);
    this.field = field;
    this.reason = reason;
  }
}

export class Api {
  #key = null;
  #page;
  #unanswered = 0;

  /**
   * `page.askForKey` resolves to a key, or to null if none is given. `page.onWait` hears whether an answer is
   * awaited. `page.onExchange` is shown requests and their answers, but never a secret.
   */
  constructor(page) {
    this.#page = page;
  }

  listCatalog(signal) {
    return this.#call("v1/catalog", undefined, (answer) => answer.rule_sets?.length > 0, signal);
  }

  describeTable(table, signal) {
    const belongs = (answer) => answer.rule_set === table.rule_set && Array.isArray(answer.spots);
    return this.#call("v1/describe", { table }, belongs, signal);
  }

  /** Whether the server takes a pair of rule set and payout table. The catalog does not say which pairs fit. */
  async takesTable(table, signal) {
    const { status, answer, failure } = await this.#send("v1/validate", { table }, signal);
    if (status === 200 || violationOf(answer)) return status === 200;
    throw new RequestFailed(failure ?? explainFailure(status, answer));
  }

  validateBets(slip) {
    return this.#call("v1/validate", slip, (answer) => linesUp(answer.checks, slip.bets));
  }

  /** `commitment` is that of the request's server seed, if it has one. */
  drawSpin(request, commitment) {
    const belongs = (answer) =>
      typeof answer.spin === "string" &&
      answer.round_id === request.round_id &&
      answer.commitment === commitment;
    return this.#call("v1/spin", { ...request, tags: TAGS }, belongs);
  }

  settleSpin(round, signal) {
    return this.#call("v1/settle", { ...round, tags: TAGS }, (answer) => settles(answer, round), signal);
  }

  /** `belongs` says whether an answer is to this request, and not one that a proxy or a cache mixed up. */
  async #call(path, request, belongs, signal) {
    const url = new URL(path, document.baseURI).href;
    const { status, answer, wantsKey, failure } = await this.#send(url, request, signal);
    signal?.throwIfAborted();
    const needsKey = this.#key !== null || wantsKey;
    if (!request?.seeds) this.#page.onExchange({ url, request, needsKey, status, answer });

    if (failure) throw new RequestFailed(failure);
    if (status === 200 && answer) {
      if (belongs(answer)) return answer;
      throw new RequestFailed("The server's answer does not match the request.");
    }
    if (wantsKey) {
      this.#key = await this.#page.askForKey({ wasRefused: this.#key !== null });
      if (this.#key === null) throw new RequestFailed("This server needs an API key.");
      return this.#call(path, request, belongs, signal);
    }
    if (violationOf(answer)) throw new RequestRefused(violationOf(answer));
    throw new RequestFailed(explainFailure(status, answer));
  }

  async #send(url, request, signal) {
    const timeout = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
    if (this.#unanswered++ === 0) this.#page.onWait(true);
    try {
      const response = await fetch(url, {
        method: request ? "POST" : "GET",
        headers: {
          ...(request && { "content-type": "application/json" }),
          ...(this.#key && { authorization: `Bearer ${this.#key}` }),
        },
        body: JSON.stringify(request),
        signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
      });
      const { status, headers } = response;
      // A proxy's own 401 asks for something other than the server's key.
      const wantsKey = status === 401 && /^Bearer\b/i.test(headers.get("www-authenticate"));
      return { status, wantsKey, answer: parsed(await response.text()) };
    } catch {
      const wait = timeout.aborted ? ` in ${TIMEOUT_SECONDS} seconds` : "";
      return { failure: `The server gave no answer${wait}.` };
    } finally {
      if (--this.#unanswered === 0) this.#page.onWait(false);
    }
  }
}

/** A proxy answers with a page of its own, which is not JSON. */
function parsed(body) {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}

/** A gateway may answer in JSON of its own, with the same names for other things. */
function violationOf(answer) {
  const violation = answer?.violations?.[0];
  return typeof violation?.reason === "string" && typeof violation.message === "string"
    ? violation
    : undefined;
}

function explainFailure(status, answer) {
  if (typeof answer?.detail === "string" && answer.detail) return answer.detail;
  if (GATEWAY_STATUSES.includes(status)) return `A proxy could not get through to the server (${status}).`;
  if (status === 401) return "A proxy wants you to sign in (401). Reload the page to do so.";
  return `Something else came in place of the server's answer (${status}).`;
}

function settles(answer, round) {
  return (
    answer.round_id === round.round_id &&
    answer.spin === round.spin &&
    answer.rules_digest === round.table.expect_digest &&
    linesUp(answer.results, round.bets) &&
    linesUp(answer.carried_results, round.carried)
  );
}

/** The table gives every chip an id of its own, so these tell one round from another. */
function linesUp(entries, bets = []) {
  return (
    Array.isArray(entries) &&
    entries.length === bets.length &&
    bets.every((bet, index) => entries[index]?.id === bet.id)
  );
}
