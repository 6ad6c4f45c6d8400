import { RequestRefused } from "../api.js";
import { counters } from "./counters.js";
import { isPrisoner, Ledger } from "./ledger.js";
import { Table } from "./table.js";

export const NO_SPIN = "no-spin";
const VOID = "void";

/** A move that the table does not allow. The message says why. */
export class IllegalMove extends Error {}

/**
 * The run of play, with no page in it. Moves take turns, and counters move only once the server has
 * answered, so neither a burst of clicks nor a failed request can lose one.
 */
export class Game {
  table;
  ledger;
  /** The pockets that have come up at this table, latest first. */
  history = [];
  /** The latest SettleSpin answer. */
  settlement = null;
  /** Where on the felt each bet was put, by its id. */
  points = new Map();

  #api;
  #onChange;
  #turn = Promise.resolve();
  #isSpinning = false;
  #closedAt = null;
  #draw = null;
  #time = 0;

  constructor(api, onChange) {
    this.#api = api;
    this.#onChange = onChange;
  }

  /** `open`; `spinning`; `unpaid`, if a result could not be settled; or `respin`, after a no-spin. */
  get phase() {
    if (this.#isSpinning) return "spinning";
    if (this.#draw) return "unpaid";
    return this.#closedAt === null ? "open" : "respin";
  }

  get unpaidResult() {
    return this.phase === "unpaid" ? this.#draw : null;
  }

  /** A round cannot be called off once its result may have been seen. */
  get mayLeave() {
    return this.phase === "open" || this.phase === "respin";
  }

  start(tableNames, playerNames, box) {
    return this.#inTurn(async () => {
      this.table = new Table(await this.#api.describeTable(tableNames));
      this.ledger = new Ledger(playerNames, box);
    });
  }

  changeTable(names) {
    return this.#inTurn(async () => {
      // Described first, so that a table that the server refuses costs nobody a prisoner.
      const table = new Table(await this.#api.describeTable(names));
      await this.#callOff();
      this.table = table;
    });
  }

  reseat(names, box) {
    return this.#inTurn(async () => {
      await this.#callOff();
      this.ledger = new Ledger(names, box);
      this.settlement = null;
    });
  }

  /** A chip put down after "no more bets" is taken too, and meets the table's rule for late bets. */
  place(seat, point, stake) {
    return this.#inTurn(async () => {
      if (this.phase === "unpaid") throw new IllegalMove("The last result must be paid first.");
      if (!this.ledger.seats.includes(seat)) throw new IllegalMove(`${seat.name} has left the table.`);
      if (seat.balance < stake) throw new IllegalMove(`${seat.name} has ${counters(seat.balance)} left.`);

      const bet = { id: `chip-${this.points.size + 1}`, player: seat.name, stake, placed_at_ms: this.#now() };
      const checks = await this.#validate([...this.ledger.bets, { ...bet, point }]);
      const { position } = checks.at(-1);
      this.points.set(bet.id, this.table.restingPoint(position, point));
      this.ledger.place({ ...bet, position });
      return { ...bet, position, isLate: this.#closedAt !== null };
    });
  }

  /** Takes back this round's latest chips, and resolves to them. */
  takeBack(count) {
    return this.#inTurn(() => {
      if (this.#closedAt !== null) throw new IllegalMove("No chip may be moved after “no more bets”.");
      return this.ledger.takeBack(Math.min(count, this.ledger.bets.length));
    });
  }

  surrender(id) {
    return this.#inTurn(async () => {
      if (this.#closedAt !== null) throw new IllegalMove("It is too late to surrender.");
      const prisoner = this.ledger.carried.find((bet) => bet.id === id);
      if (!prisoner) return;
      const carried = [{ ...prisoner, surrender: true }];
      await this.#settle({ table: this.table.pinned, spin: VOID, carried });
    });
  }

  /**
   * Closes the betting, draws a result unless one is `forced`, waits for `show` to reveal it, and pays it.
   * After a failure to pay, it pays the same result.
   */
  async spin({ forced, boosted }, show) {
    if (this.#isSpinning) return;
    this.#isSpinning = true;
    this.#onChange();
    try {
      if (!this.#draw) {
        await this.#inTurn(() => this.#close(forced, boosted));
        await show(this.#draw.spin);
      }
      await this.#inTurn(() => this.#payDraw());
    } finally {
      this.#isSpinning = false;
      this.#onChange();
    }
  }

  async #close(forced, boosted) {
    // A surrender may have taken away counters that the banker was counting on.
    if (this.#closedAt === null && this.ledger.bets.length > 0) await this.#validate(this.ledger.bets);
    const { spin } = forced ? { spin: forced } : await this.#api.drawSpin(this.table.pinned);
    this.#draw = { spin, ...(boosted && { boosts: { [boosted]: this.table.max_boost } }) };
    this.#closedAt ??= this.#now();
  }

  async #payDraw() {
    const { bets, carried } = this.ledger;
    const window = { closed_at_ms: this.#closedAt };
    try {
      await this.#settle({ table: this.table.pinned, ...this.#draw, window, bets, carried });
    } catch (error) {
      // No retry could pay this result, so let the players call the round off.
      if (error instanceof RequestRefused) this.#draw = null;
      throw error;
    }
    if (this.#draw.spin !== NO_SPIN) {
      this.history.unshift(this.#draw.spin);
      this.#closedAt = null;
    }
    this.#draw = null;
  }

  /** Empties the felt under the rules that its bets were made by. */
  async #callOff() {
    if (!this.mayLeave) throw new IllegalMove("The round must be finished first.");
    if (this.ledger.lying.length > 0) {
      const carried = this.ledger.carried.map((bet) => ({ ...bet, surrender: isPrisoner(bet) }));
      // Not pinned: this is also the way out when the server's rules have changed.
      await this.#settle({ table: this.table.names, spin: VOID, bets: this.ledger.bets, carried });
    } else {
      this.settlement = null;
    }
    this.#closedAt = null;
    this.history = [];
  }

  async #validate(bets) {
    const { carried, bank } = this.ledger;
    const { checks, exposure } = await this.#api.validateBets({ table: this.table.pinned, bets, carried });
    const violation = checks.findLast((check) => check.violation)?.violation;
    if (violation) throw new IllegalMove(violation.message);

    const { pocket, loss } = this.table.worstCase([...carried, ...bets], exposure);
    if (loss > bank) {
      const boost = this.table.max_boost ? `, boosted to ${this.table.max_boost},` : "";
      throw new IllegalMove(
        `The banker cannot cover that: ${pocket}${boost} would cost ${counters(loss)}, and the bank holds ${counters(bank)}.`,
      );
    }
    return checks;
  }

  async #settle(round) {
    this.settlement = await this.#api.settleSpin(round);
    this.ledger.pay(this.settlement);
  }

  /** Always later than the last reading, so that a chip and the close of betting never tie. */
  #now() {
    this.#time = Math.max(this.#time + 1, Date.now());
    return this.#time;
  }

  #inTurn(move) {
    const result = this.#turn.then(move).then((value) => {
      this.#onChange();
      return value;
    });
    // The caller hears of a failure through `result`; the next move only waits for it.
    this.#turn = result.catch(() => {});
    return result;
  }
}
