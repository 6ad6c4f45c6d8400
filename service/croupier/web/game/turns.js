import { RequestFailed } from "../api.js";
import { Overtaken } from "./errors.js";
import { Ledger } from "./ledger.js";
import { writeGame } from "./saved-game.js";

const MOVES_KEPT = 20;

/**
 * Plays moves one at a time, each whole or not at all. A move changes a draft of the state, which is kept and
 * saved only if the move succeeds. The server keeps nothing, so a draft can always be dropped: after a failed
 * request, on Cancel, or when another tab has moved first.
 */
export class Turns {
  state;
  /** Another tab overtook this one's latest move. */
  hasLostMove = false;

  #shelf;
  #load;
  #onChange;
  /** What was on the shelf when `state` was last read or written. */
  #stored;
  #queue = Promise.resolve();
  #outage;
  /** The id of this tab's latest move, until another tab is seen to have kept or lost it. */
  #ownMove;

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
    const before = writeGame(draft);
    const outcome = await move(draft);
    signal?.throwIfAborted();
    const isMove = writeGame(draft) !== before;
    if (this.#isBehind) {
      await this.#catchUp();
      if (!isMove) return outcome;
      this.hasLostMove = true;
      throw new Overtaken();
    }
    if (isMove) {
      this.hasLostMove = false;
      [this.#ownMove] = crypto.getRandomValues(new Uint32Array(1));
      draft.moves = [this.#ownMove, ...movesOf(this.state)].slice(0, MOVES_KEPT);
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
      const state = await this.#load(stored);
      this.#noteLoss(movesOf(state));
      this.state = state;
      this.#stored = stored;
      this.#onChange();
    }
  }

  /**
   * A tab hears of another's write a moment late, so both may write, and the later write wins. The winner's
   * `moves` then hold some of this tab's, but not its latest.
   */
  #noteLoss(moves) {
    if (this.#ownMove === undefined) return;
    const hasForked = !moves.includes(this.#ownMove) && movesOf(this.state).some((id) => moves.includes(id));
    this.hasLostMove ||= hasForked;
    this.#ownMove = undefined;
  }

  #keep(state) {
    const text = writeGame(state);
    if (text !== this.#shelf.read()) this.#shelf.write(text);
    if (!this.#shelf.isRefusing) this.#stored = text;
    this.state = state;
    this.#onChange();
  }
}

/** The ids of a game's recent moves, latest first. Every game starts from 0. */
function movesOf({ moves }) {
  return moves ?? [0];
}
