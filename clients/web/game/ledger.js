import { COUNTER, staked, total } from "./counters.js";

/** What each player and the banker get from a box of counters. What does not divide stays in the box. */
export function equalShare(box, players) {
  return Math.floor(box / (players + 1)) * COUNTER;
}

export function isPrisoner(bet) {
  return bet.prison_depth > 0;
}

/** Who holds every counter. Each method only moves counters, so their sum never changes. */
export class Ledger {
  /** This round's bets, and those left by earlier spins, in the form that the server takes. */
  bets = [];
  carried = [];

  constructor(names, box) {
    this.box = box;
    this.bank = equalShare(box, names.length);
    this.seats = names.map((name, index) => ({ name, number: index + 1, balance: this.bank }));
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

  seatOf({ player }) {
    return this.seats.find((seat) => seat.name === player);
  }

  isOut(seat) {
    return seat.balance < COUNTER && !this.lying.some((bet) => bet.player === seat.name);
  }

  place(bet) {
    this.seatOf(bet).balance -= bet.stake;
    this.bets.push(bet);
  }

  takeBack(count) {
    const taken = this.bets.splice(this.bets.length - count);
    for (const bet of taken) this.seatOf(bet).balance += bet.stake;
    return taken;
  }

  /** Books a settlement. Bets that were no part of it stay where they are. */
  pay({ results, carried_results, players, totals, carried }) {
    const settled = new Set([...results, ...carried_results].map((result) => result.id));
    this.bets = this.bets.filter((bet) => !settled.has(bet.id));
    this.carried = [...this.carried.filter((bet) => !settled.has(bet.id)), ...carried];
    for (const player of players) this.seatOf(player).balance += player.payout;
    this.bank += totals.stake + totals.carried_in - totals.payout - totals.held;
  }
}
