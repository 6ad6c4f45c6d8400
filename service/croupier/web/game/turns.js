import { RequestFailed } from "../api.js";
import { IllegalMove } from "./errors.js";
import { Ledger } from "./ledger.js";
import { writeGame } from "./saved-game.js";

/**
 * Plays moves one at a time, each whole or not at all. A move changes a draft of the state, which is kept and
 * saved only if the move succeeds. The server keeps nothing, so a draft can always be dropped: after a failed
 * request, on Cancel, or when another tab has moved first.
 */
export class Turns {
  state;

  #shelf;
  #load;
  #onChange;
  /** What was on the shelf when `state` was last read or written. */
  #stored;
  #queue = Promise.resolve();
  #outage;

  /** `load` resolves to the state for a stored text, or to a new game for null. */
  constructor(shelf, load, onChange) {
    this.#shelf = shelf;
    this.#load = load;
    this.#onChange = onChange;
  }

  take(move, signal) {
    const earlierOutage = this.#outage;
    const turn = this.#queue.then(() => {
      // Moves that waited behind a failed request fail with it, and do not each wait out a timeout.
      if (this.#outage !== earlierOutage) throw this.#outage;
      return this.#play(move, signal);
    });
    this.#queue = turn.catch((error) => {
      if (error instanceof RequestFailed) this.#outage = error;
    });
    return turn;
  }

  async #play(move, signal) {
    await this.#catchUp();
    const { table, ledger, ...rest } = this.state;
    const draft = { table, ledger: new Ledger(structuredClone(ledger)), ...structuredClone(rest) };
    const outcome = await move(draft);
    signal?.throwIfAborted();
    if (this.#isBehind) {
      await this.#catchUp();
      throw new IllegalMove("The game moved on in another tab, so that was not played.");
    }
    this.#keep(draft);
    return outcome;
  }

  get #isBehind() {
    const stored = this.#shelf.read();
    return stored !== null && stored !== this.#stored;
  }

  async #catchUp() {
    while (!this.state || this.#isBehind) {
      const stored = this.#shelf.read();
      this.state = await this.#load(stored);
      this.#stored = stored;
      this.#onChange();
    }
  }

  #keep(state) {
    const text = writeGame(state);
    if (text !== this.#shelf.read()) this.#shelf.write(text);
    if (!this.#shelf.isRefusing) this.#stored = text;
    this.state = state;
    this.#onChange();
  }
}
