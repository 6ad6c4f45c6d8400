/** Croupier's REST calls. URLs are relative, so the table also works under a path prefix. */

const TIMEOUT_MS = 10_000;

export class RequestFailed extends Error {}

/** The server understood the request and will not take it, however often it is sent. */
export class RequestRefused extends RequestFailed {}

export class Api {
  #key = null;
  #askForKey;
  #onExchange;

  /** `askForKey` resolves to a key, or to null if none is given. `onExchange` is never shown the key. */
  constructor({ askForKey, onExchange }) {
    this.#askForKey = askForKey;
    this.#onExchange = onExchange;
  }

  listCatalog() {
    return this.#call("v1/catalog", undefined, (answer) => answer.rule_sets?.length > 0);
  }

  describeTable(table) {
    return this.#call(
      "v1/describe",
      { table },
      (answer) => answer.rule_set === table.rule_set && Array.isArray(answer.spots),
    );
  }

  validateBets(slip) {
    return this.#call("v1/validate", slip, (answer) => linesUp(answer.checks, slip.bets));
  }

  drawSpin(table) {
    return this.#call("v1/spin", { table }, (answer) => typeof answer.spin === "string");
  }

  settleSpin(round) {
    return this.#call("v1/settle", round, (answer) => settles(answer, round));
  }

  /** `belongs` says whether an answer is to this request, and not one that a proxy or a cache mixed up. */
  async #call(path, request, belongs) {
    const url = new URL(path, document.baseURI).href;
    const { status, answer } = await this.#send(url, request);
    this.#onExchange({ url, request, hasKey: this.#key !== null, status, answer });

    if (status === 200) {
      if (answer && belongs(answer)) return answer;
      throw new RequestFailed("The server's answer does not match the request.");
    }
    if (status === 401) {
      this.#key = await this.#askForKey({ wasRefused: this.#key !== null });
      if (this.#key === null) throw new RequestFailed("This server needs an API key.");
      return this.#call(path, request, belongs);
    }
    if (answer?.violations?.length) throw new RequestRefused(answer.violations[0].message);
    throw new RequestFailed(answer?.detail ?? "The server gave no answer.");
  }

  /** Resolves to `{}` when no JSON comes back, whatever the cause. */
  async #send(url, request) {
    try {
      const response = await fetch(url, {
        method: request ? "POST" : "GET",
        headers: {
          ...(request && { "content-type": "application/json" }),
          ...(this.#key && { authorization: `Bearer ${this.#key}` }),
        },
        body: JSON.stringify(request),
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      return { status: response.status, answer: await response.json() };
    } catch {
      return {};
    }
  }
}

function settles(answer, round) {
  return (
    answer.round_id === (round.round_id ?? "") &&
    answer.spin?.toLowerCase?.() === round.spin.trim().toLowerCase() &&
    answer.rule_set === round.table.rule_set &&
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
