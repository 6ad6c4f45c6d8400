import { staked, total } from "./counters.js";

const WIDEST_REACH = 9;

/** A DescribeTable answer, and what the page looks up in it. */
export class Table {
  limits = {};
  balls = 1;
  boosted_kinds = [];
  #pockets;
  #spots;
  #namedBets;

  constructor(description) {
    Object.assign(this, description);
    this.#pockets = new Map(this.wheel.map((segment) => [segment.pocket, segment]));
    this.#spots = new Map(this.spots.map((spot) => [spot.position, spot]));
    this.#namedBets = new Map(this.named_bets.map(({ position, chips }) => [position, chips]));
  }

  get names() {
    return { rule_set: this.rule_set, payout_table: this.payout_table };
  }

  /** The table for a request that must be refused if the server's rules have changed. */
  get pinned() {
    return { ...this.names, expect_digest: this.rules_digest };
  }

  /** Each pocket's label, once. */
  get labels() {
    return [...this.#pockets.keys()];
  }

  /** Some pocket has several segments. */
  get isMoneyWheel() {
    return this.#pockets.size < this.wheel.length;
  }

  /** How many neighbours a bet may take on each side, or 0 if there is no such bet. */
  get widestReach() {
    const isOffered =
      this.rules.offers.announced && !this.isMoneyWheel && this.labels.every((label) => this.spot(label));
    return isOffered ? Math.min(WIDEST_REACH, Math.floor((this.wheel.length - 1) / 2)) : 0;
  }

  /** The shortest side of a pocket's cell, in the felt's units. An operator may draw at any scale. */
  get cellSize() {
    const cells = this.cells.filter((cell) => this.pocket(cell.position));
    return Math.min(...cells.flatMap(({ width, height }) => [width, height]));
  }

  /** A saved game names its table, and the server describes it again. */
  toJSON() {
    return this.pinned;
  }

  hasNames({ rule_set, payout_table }) {
    return rule_set === this.rule_set && payout_table === this.payout_table;
  }

  matches(pinned) {
    return this.hasNames(pinned) && pinned.expect_digest === this.rules_digest;
  }

  spot(position) {
    return this.#spots.get(position);
  }

  cell(position) {
    return this.cells.find((cell) => cell.position === position);
  }

  /** A pocket's `color` and any `tint`, or nothing if the wheel has no such label. */
  pocket(label) {
    return this.#pockets.get(label);
  }

  /** The chips that a bet is made of, each `{position, count}`. There are none if it is not on this table. */
  chips(position) {
    if (this.spot(position)) return [{ position, count: 1 }];
    return this.#namedBets.get(position) ?? this.#neighbours(position);
  }

  chipCount(position) {
    return total(this.chips(position).map(({ count }) => count));
  }

  pockets(position) {
    return this.chips(position).flatMap((chip) => this.spot(chip.position).pockets);
  }

  /** A bet as it lies on the felt: a copy for each of its spots, with that spot's part of the stake. */
  spread(bet) {
    const value = bet.stake / this.chipCount(bet.position);
    return this.chips(bet.position).map(({ position, count }) => ({
      ...bet,
      position,
      stake: value * count,
    }));
  }

  /** The pocket that would cost the banker most, from the `exposure` that ValidateBets gave for `bets`. */
  worstCase(bets, exposure) {
    const cases = exposure.map(({ pocket, payout }) => {
      // Counters that stay on the felt are not the banker's to pay with.
      const collected = bets.filter((bet) => !this.#mayHold(bet, pocket));
      return { pocket, loss: payout - staked(collected) };
    });
    return cases.reduce((worst, next) => (next.loss > worst.loss ? next : worst));
  }

  #neighbours(position) {
    const { pocket, reach } = readNeighbours(position) ?? {};
    const centre = this.wheel.findIndex((entry) => entry.pocket === pocket);
    if (centre < 0 || reach > this.widestReach) return [];
    return Array.from({ length: 2 * reach + 1 }, (_, step) => ({
      position: this.wheel.at((centre - reach + step) % this.wheel.length).pocket,
      count: 1,
    }));
  }

  #mayHold({ position, prison_depth }, pocket) {
    if (this.rules.zero_rule !== "prison") return false;
    const isSpared = this.spares.some((zero) => zero.pocket === pocket && zero.positions.includes(position));
    return isSpared || (prison_depth > 1 && this.spot(position).pockets.includes(pocket));
  }
}

/** The one or two pockets of a spin. */
export function ballsOf(spin) {
  return spin.split("+");
}

export function neighbours(pocket, reach) {
  return `neighbours-${pocket}-${reach}`;
}

export function readNeighbours(position) {
  const [, pocket, reach] = /^neighbours-(\w+)-(\d)$/.exec(position) ?? [];
  return pocket && { pocket, reach: Number(reach) };
}
