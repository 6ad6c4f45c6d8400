import { RequestRefused } from "../api.js";
import { Banker } from "./banker.js";
import { chipSet } from "./chip-set.js";
import { COUNTER, counters, total } from "./counters.js";
import { IllegalMove } from "./errors.js";
import { clientSeedProblem, renewSeed } from "./fairness.js";
import { isPrisoner, Ledger } from "./ledger.js";
import { chipCountNote } from "./limits.js";
import { NO_SPIN, sentences } from "./names.js";
import { newRoundId } from "./round-ids.js";
import { abandon, isLate, loadState, nearestTable, now, openTable, sitAt } from "./state.js";
import { Turns } from "./turns.js";

const RECENT_SPINS = 12;

/** The moves of the game, with no page in it. Each resolves once it is played and saved. */
export class Game {
  #api;
  #banker;
  #turns;
  #onChange;
  #isSpinning = false;
  /** The bets that await the server's answer, each `{player, stake, withdrawal}`. */
  #pendingBets = new Set();

  constructor(api, shelf, onChange) {
    this.#api = api;
    this.#banker = new Banker(api);
    this.#turns = new Turns(shelf, (stored) => loadState(api, stored, this.state?.table), onChange);
    this.#onChange = onChange;
  }

  get state() {
    return this.#turns.state;
  }

  /** `open`; `spinning`; `unpaid`, if a result awaits its settlement; or `respin`, after a no-spin. */
  get phase() {
    if (this.#isSpinning) return "spinning";
    if (this.state.draw) return "unpaid";
    return this.state.closed_at_ms === null ? "open" : "respin";
  }

  /** A round cannot be called off once its result may have been seen. */
  get mayLeave() {
    return this.phase === "open" || this.phase === "respin";
  }

  /** Who cannot play on: `bank`, `players` or nobody. */
  get ruined() {
    const { bank, seats } = this.state.ledger;
    if (this.phase !== "open") return null;
    if (seats.every((seat) => this.isOut(seat))) return "players";
    return bank < this.#leastStake ? "bank" : null;
  }

  isOut({ id, balance }) {
    return balance < this.#leastStake && !this.state.ledger.lying.some((bet) => bet.player === id);
  }

  /**
   * Opens the saved game, or a new one, or takes up what another tab has played. Resolves to whether that tab
   * overtook this one's latest move.
   */
  async open() {
    await this.#turns.take(() => {});
    return this.#turns.hasLostMove;
  }

  /** Whether a player has a chip to take back, on the felt or on its way there. */
  hasChips(player) {
    return [...this.state.ledger.bets, ...this.#pendingBets].some((bet) => bet.player === player);
  }

  /**
   * Puts `chip` on each of the bet's spots. One put down after "no more bets" is taken too, as late. Resolves to
   * the bet, or to null if it was taken back before the server accepted it.
   */
  async place(player, target, chip) {
    const withdrawal = new AbortController();
    const pending = { player, stake: chip * this.state.table.chipCount(target.position), withdrawal };
    this.#pendingBets.add(pending);
    this.#onChange();
    try {
      return await this.#move((state) => this.#place(state, player, target, chip), withdrawal.signal);
    } catch (error) {
      if (withdrawal.signal.aborted) return null;
      throw error;
    } finally {
      this.#pendingBets.delete(pending);
      this.#onChange();
    }
  }

  /**
   * Takes back one player's latest bets of this round, and resolves to them. Pending bets are withdrawn at once,
   * so that an earlier bet is not taken in place of one that the server goes on to refuse.
   */
  takeBack(player, count) {
    const latest = (bets, most) =>
      bets
        .filter((bet) => bet.player === player)
        .reverse()
        .slice(0, most);
    const withdrawn = this.phase === "open" ? latest([...this.#pendingBets], count) : [];
    for (const pending of withdrawn) {
      pending.withdrawal.abort();
      this.#pendingBets.delete(pending);
    }
    return this.#move((state) => {
      if (state.closed_at_ms !== null) throw new IllegalMove("No chip may be moved after “no more bets”.");
      const bets = latest(state.ledger.bets, count - withdrawn.length);
      state.ledger.giveBack(bets);
      return [...withdrawn, ...bets];
    });
  }

  /** Gives up the prisoners with these ids, and resolves to their results. */
  surrender(ids, signal) {
    return this.#move(async (state) => {
      if (state.closed_at_ms !== null) throw new IllegalMove("It is too late to surrender.");
      const chosen = (bet) => isPrisoner(bet) && ids.includes(bet.id);
      const surrender = await this.#banker.callOff(state, chosen, signal);
      if (!surrender) return [];
      // The last spin stays on show, with each surrender in the place of its imprisonment.
      const others = state.last?.results.filter(({ id }) => !ids.includes(id)) ?? [];
      state.last = { ...(state.last ?? surrender), results: [...others, ...surrender.results] };
      return surrender.results;
    }, signal);
  }

  /**
   * Closes the betting, draws whatever is not `staged`, waits for `show` to reveal it, and pays it. The
   * result is saved before it is shown, so neither a failure nor a reload can change it.
   */
  async spin(staged, show) {
    if (this.#isSpinning) return;
    this.#isSpinning = true;
    this.#onChange();
    try {
      if (!this.state.draw) {
        const draw = await this.#move((state) => this.#close(state, staged));
        await show(draw);
      }
      await this.#move((state) => this.#pay(state));
    } finally {
      this.#isSpinning = false;
      this.#onChange();
    }
  }

  changeTable(names, signal) {
    return this.#betweenRounds(async (state) => {
      if (state.table.hasNames(names)) return;
      const table = await openTable(this.#api, names, signal).catch(explainClosedTable);
      state.last = await this.#banker.callOff(state, () => true, signal);
      await sitAt(state, table);
    }, signal);
  }

  /**
   * Renames, adds and removes players, each `{id, name, isNew}`. Only a leaver's bets are called off. Resolves to
   * the leavers, each with the `balance` taken away, of which `refunded` came from the felt.
   */
  reseat(players, signal) {
    return this.#betweenRounds(async (state) => {
      const { last, ledger } = state;
      const stays = (player) => players.some(({ id, isNew }) => id === player && !isNew);
      const results = (await this.#banker.callOff(state, (bet) => !stays(bet.player), signal))?.results ?? [];
      const refunded = (id) =>
        total(results.filter(({ player }) => player === id).map(({ payout }) => payout));
      const leavers = ledger.seats.filter(({ id }) => !stays(id));
      ledger.reseat(players);
      state.last = last && { ...last, results: last.results.filter(({ player }) => stays(player)) };
      return leavers.map((seat) => ({ ...seat, refunded: refunded(seat.id) }));
    }, signal);
  }

  restart(players, box, signal) {
    return this.#betweenRounds((state) => {
      Object.assign(state, {
        ledger: Ledger.deal(players, box),
        round_id: newRoundId(),
        closed_at_ms: null,
        last: null,
        history: [],
      });
    }, signal);
  }

  /** Replaces the game with one that was saved to a file. */
  restore(text, signal) {
    return this.#betweenRounds(async (state) => {
      const replaced = { ...state };
      Object.assign(state, await loadState(this.#api, text, state.table));
      // The file's round id and seed may have been used, or the seed revealed, since it was saved.
      state.round_id = newRoundId();
      await renewSeed(state, replaced);
    }, signal);
  }

  refillBank(amount) {
    return this.#move(({ ledger }) => ledger.refill(amount));
  }

  setClientSeed(text) {
    return this.#betweenRounds(({ seed }) => {
      const problem = clientSeedProblem(text);
      if (problem) throw new IllegalMove(problem);
      seed.client_seed = text;
    });
  }

  revealSeed() {
    return this.#betweenRounds((state) => {
      if (state.ledger.bets.length > 0 || state.closed_at_ms !== null) {
        throw new IllegalMove("These bets were made under this commitment. Spin first, or take them back.");
      }
      return renewSeed(state);
    });
  }

  get #leastStake() {
    return Math.min(COUNTER, ...chipSet(this.state).values);
  }

  async #place(state, player, { position, point }, chip) {
    const { table, ledger } = state;
    const seat = ledger.seat(player);
    const stake = chip * table.chipCount(position);
    if (this.phase === "unpaid") throw new IllegalMove("The last result must be paid first.");
    if (!seat || !stake) throw new IllegalMove("The table changed before that chip was down.");
    if (seat.balance < stake) {
      const cost = `That takes ${counters(stake)}, and ${seat.name} has ${counters(seat.balance)}.`;
      throw new IllegalMove(sentences(chipCountNote(table, { position, stake }), cost));
    }

    const bet = { id: ledger.nextBetId, player, position, stake, placed_at_ms: now(state) };
    const checks = isLate(state, bet)
      ? await this.#banker.acceptLate(state, bet)
      : await this.#banker.accept(state, [...ledger.bets, bet], { open: true });
    ledger.place(bet, point);
    return { ...bet, max_payout: checks.at(-1).max_payout };
  }

  async #close(state, staged) {
    if (state.draw) return state.draw;
    // Minima apply only now, and a chip that was taken back may be one that the banker was counting on.
    const bets = state.ledger.bets.filter((bet) => !isLate(state, bet));
    if (state.ledger.lying.length > 0) await this.#banker.accept(state, bets, { open: false });
    state.draw = await this.#banker.draw(state, staged);
    state.closed_at_ms ??= now(state);
    return state.draw;
  }

  async #pay(state) {
    if (!state.draw) return; // Another tab has paid it.
    state.last = await this.#banker.payDraw(state);
    if (state.draw.spin !== NO_SPIN) {
      state.history = [state.draw.spin, ...state.history].slice(0, RECENT_SPINS);
      state.closed_at_ms = null;
    }
    state.draw = null;
  }

  #betweenRounds(move, signal) {
    return this.#move((state) => {
      if (!this.mayLeave) throw new IllegalMove("The round must be finished first.");
      return move(state);
    }, signal);
  }

  /** Plays a move. If the server will never settle what is on the felt, it returns the stakes instead. */
  async #move(move, signal) {
    try {
      return await this.#turns.take(move, signal);
    } catch (error) {
      if (!(error instanceof RequestRefused)) throw error;
      if (!/^(table|carried)/.test(error.field) && !this.state.draw) throw new IllegalMove(error.message);
      await this.#turns.take(async (state) => {
        await abandon(state, state.table.pinned, await nearestTable(this.#api, state.table.names));
      }, signal);
      throw new IllegalMove(this.state.last.called_off);
    }
  }
}

function explainClosedTable(error) {
  throw error instanceof RequestRefused ? new IllegalMove("The server no longer offers that table.") : error;
}
