import { COUNTER, staked, total } from "./counters.js";

/** The ids that the server knows players by. A name is only a label, so it can change in mid-game. */
export const SEATS = ["seat-1", "seat-2", "seat-3", "seat-4", "seat-5", "seat-6"];

/** What each player and the banker get from a box of counters. What does not divide stays in the box. */
export function equalShare(box, players) {
  return Math.floor(box / (players + 1)) * COUNTER;
}

export function isPrisoner(bet) {
  return bet.prison_depth > 0;
}

/** What the server hands back for a bet that is called off: a prisoner is halved for each level. */
export function refund({ stake, prison_depth = 0 }) {
  return Math.floor(stake / 2 ** prison_depth);
}

/** Who holds every counter. The bank, the balances and the stakes on the felt always add up to `in_play`. */
export class Ledger {
  /** `bets` and `carried` are in the form that the server takes. `points` has where each lies, by its id. */
  constructor({ share, in_play, bank, seats, bets, carried, points, chips_placed }) {
    Object.assign(this, { share, in_play, bank, seats, bets, carried, points, chips_placed });
  }

  /** Divides a box of counters between the banker and `players`, each `{id, name}`. */
  static deal(players, box) {
    const share = equalShare(box, players.length);
    const seats = players.map(({ id, name }) => ({ id, name, balance: share }));
    const felt = { bets: [], carried: [], points: {}, chips_placed: 0 };
    return new Ledger({ share, in_play: share * (seats.length + 1), bank: share, seats, ...felt });
  }

  get lying() {
    return [...this.carried, ...this.bets];
  }

  get onFelt() {
    return staked(this.lying);
  }

  get inHand() {
    return total(this.seats.map((seat) => seat.balance));
  }

  get nextBetId() {
    return `chip-${this.chips_placed + 1}`;
  }

  seat(player) {
    return this.seats.find((seat) => seat.id === player);
  }

  place(bet, point) {
    this.seat(bet.player).balance -= bet.stake;
    this.bets.push(bet);
    this.chips_placed += 1;
    if (point) this.points[bet.id] = point;
  }

  /** Hands whole stakes back to their owners. */
  giveBack(bets) {
    for (const bet of bets) this.seat(bet.player).balance += bet.stake;
    this.#lift(bets, []);
  }

  /** Books a settlement. Bets that were no part of it stay where they are. */
  pay({ results, carried_results, players, totals, carried }) {
    for (const { player, payout } of players) this.seat(player).balance += payout;
    this.bank += totals.stake + totals.carried_in - totals.payout - totals.held;
    this.#lift([...results, ...carried_results], carried);
  }

  refill(amount) {
    this.bank += amount;
    this.in_play += amount;
  }

  /** Seats `players`, each `{id, name, isNew}`. A newcomer brings a share, and a leaver takes their balance. */
  reseat(players) {
    const before = this.inHand;
    this.seats = players.map(({ id, name, isNew }) => {
      const balance = isNew ? this.share : (this.seat(id)?.balance ?? this.share);
      return { id, name, balance };
    });
    this.in_play += this.inHand - before;
  }

  /** Takes `bets` off the felt, and leaves `carried` there. */
  #lift(bets, carried) {
    const ids = new Set(bets.map((bet) => bet.id));
    const stays = (bet) => !ids.has(bet.id);
    this.bets = this.bets.filter(stays);
    this.carried = [...this.carried.filter(stays), ...carried];
    for (const bet of carried) ids.delete(bet.id);
    for (const id of ids) delete this.points[id];
  }
}
