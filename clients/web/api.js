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
    return this.#call("v1/catalog");
  }

  describeTable(table) {
    return this.#call("v1/describe", { table });
  }

  validateBets(slip) {
    return this.#call("v1/validate", slip);
  }

  drawSpin(table) {
    return this.#call("v1/spin", { table });
  }

  settleSpin(round) {
    return this.#call("v1/settle", round);
  }

  async #call(path, request) {
    const url = new URL(path, document.baseURI).href;
    const { status, answer } = await this.#send(url, request);
    this.#onExchange({ url, request, hasKey: this.#key !== null, status, answer });

    if (status === 200) return answer;
    if (status === 401) {
      this.#key = await this.#askForKey({ wasRefused: this.#key !== null });
      if (this.#key === null) throw new RequestFailed("This server needs an API key.");
      return this.#call(path, request);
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
