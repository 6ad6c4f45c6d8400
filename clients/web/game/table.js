import { staked } from "./counters.js";

/** A DescribeTable answer, and what the page looks up in it. */
export class Table {
  #spots;

  constructor(description) {
    Object.assign(this, description);
    this.#spots = new Map(this.spots.map((spot) => [spot.position, spot]));
  }

  get names() {
    return { rule_set: this.rule_set, payout_table: this.payout_table };
  }

  /** The table for a request that must be refused if the server's rules have changed. */
  get pinned() {
    return { ...this.names, expect_digest: this.rules_digest };
  }

  spot(position) {
    return this.#spots.get(position);
  }

  cell(position) {
    return this.cells.find((cell) => cell.position === position);
  }

  /** Where a chip aimed at `point` comes to rest. Some spots can be played from either rail. */
  restingPoint(position, point) {
    const distance = ({ x, y }) => Math.hypot(x - point.x, y - point.y);
    return this.spot(position).points.toSorted((a, b) => distance(a) - distance(b))[0];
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

  #mayHold({ position, prison_depth }, pocket) {
    if (this.rules.zero_rule !== "prison") return false;
    const isSpared = this.spares.some((zero) => zero.pocket === pocket && zero.positions.includes(position));
    return isSpared || (prison_depth > 1 && this.spot(position).pockets.includes(pocket));
  }
}
