/** The banker's dealings with the server: accepting bets, drawing a result and paying. Each changes a draft. */

import { drawableBoosts, withStagedBoost } from "./boosts.js";
import { counters } from "./counters.js";
import { BankTooSmall, IllegalMove } from "./errors.js";
import { nextSeeds, recordDraw } from "./fairness.js";
import { isPrisoner } from "./ledger.js";
import { explain } from "./limits.js";
import { NO_SPIN, VOID } from "./names.js";
import { newRoundId, seededRoundId } from "./round-ids.js";
import { isLate } from "./state.js";
import { ballsOf } from "./table.js";

const HOUR_MS = 3_600_000;

export class Banker {
  #api;

  constructor(api) {
    this.#api = api;
  }

  /**
   * Resolves to the checks of `bets`, if the table takes them and the bank could pay them on any pocket. While
   * betting is `open`, a player may still be on the way to a minimum.
   */
  async accept(state, bets, { open }) {
    const { table, ledger } = state;
    const { carried, bank } = ledger;
    const { checks, exposure } = await this.#api.validateBets({ table: table.pinned, bets, carried, open });
    const refused = checks.findLastIndex((check) => check.violation);
    if (refused >= 0) throw refusal(state, bets, bets[refused].player, checks[refused].violation);

    const { pocket, loss } = table.worstCase([...carried, ...bets], exposure);
    if (loss > bank) {
      const boost = table.max_boost ? `, boosted to ${table.max_boost},` : "";
      const cost = `${pocket}${boost} would cost ${counters(loss)}, and the bank holds ${counters(bank)}`;
      throw new BankTooSmall(`The banker cannot cover that: ${cost}.`, loss - bank);
    }
    return checks;
  }

  /** A late chip can never win, so it counts neither for a limit nor for the bank. It must still be a bet. */
  async acceptLate(state, bet) {
    const { checks } = await this.#api.validateBets({
      table: state.table.pinned,
      ...withWindow(state, [bet]),
    });
    const [{ violation }] = checks;
    if (violation.reason !== "BETTING_CLOSED") throw refusal(state, [bet], bet.player, violation);
    return checks;
  }

  /** The next result. Staging may fix some of its `pockets`, one for each ball, and may add a `boosted` pocket. */
  async draw(state, { pockets, boosted }) {
    const { table } = state;
    const isStaged = pockets.some(Boolean) || Boolean(boosted);
    const draw = await (isStaged ? this.#stage(state, pockets) : this.#drawFairly(state));
    return boosted ? { ...draw, boosts: withStagedBoost(table, draw, boosted) } : draw;
  }

  /** Resolves to the `spin`, `boosts` and `results` that were settled. */
  payDraw(state) {
    const { table, ledger, draw } = state;
    return this.#settle(state, {
      spin: draw.spin,
      // A saved game may hold a staged boost that the plan cannot draw.
      boosts: drawableBoosts(table, draw),
      ...withWindow(state, ledger.bets),
      carried: ledger.carried,
    });
  }

  /**
   * Takes the `chosen` bets off the felt with no spin: stakes go back, and prisoners are surrendered. Resolves as
   * `payDraw` does, or to null if none is chosen.
   */
  async callOff(state, chosen, signal) {
    const bets = state.ledger.bets.filter(chosen);
    const carried = state.ledger.carried
      .filter(chosen)
      .map((bet) => ({ ...bet, surrender: isPrisoner(bet) }));
    return bets.length + carried.length > 0
      ? this.#settle(state, { spin: VOID, bets, carried }, signal)
      : null;
  }

  async #drawFairly(state) {
    const seeds = nextSeeds(state);
    state.round_id = seeds ? await seededRoundId(seeds) : newRoundId();
    const request = { table: state.table.pinned, round_id: state.round_id, seeds };
    const { spin, boosts } = await this.#api.drawSpin(request, state.seed?.commitment);
    recordDraw(state, { spin, boosts });
    return { spin, boosts };
  }

  /**
   * Whatever is not staged is drawn with no seeds, since a proof would name another result. That draw has an id
   * of its own, since a round log would otherwise show a round that was settled against its draw.
   */
  async #stage(state, pockets) {
    const { table } = state;
    state.round_id = newRoundId();
    if (pockets.includes(NO_SPIN)) return { spin: NO_SPIN, boosts: {} };
    if (pockets.every(Boolean) && !table.boost_plan) return { spin: pockets.join("+"), boosts: {} };
    const { spin, boosts } = await this.#api.drawSpin({ table: table.pinned, round_id: newRoundId() });
    return {
      spin: ballsOf(spin)
        .map((drawn, ball) => pockets[ball] || drawn)
        .join("+"),
      boosts,
    };
  }

  async #settle(state, round, signal) {
    const request = { table: state.table.pinned, round_id: state.round_id, ...round };
    const settlement = await this.#api.settleSpin(request, signal);
    const results = settlement.results.map((result, index) =>
      isLate(state, round.bets[index]) ? { ...result, late: true } : result,
    );
    state.ledger.pay(settlement);
    state.round_id = newRoundId();
    return {
      spin: round.spin,
      boosts: round.boosts ?? {},
      results: [...settlement.carried_results, ...results],
    };
  }
}

/**
 * Bets with their round's window. A saved round may be taken up days after it closed, and the server refuses a bet
 * that is over a day late, so none is sent as more than an hour late.
 */
function withWindow({ closed_at_ms }, bets) {
  const capped = (bet) => ({ ...bet, placed_at_ms: Math.min(bet.placed_at_ms, closed_at_ms + HOUR_MS) });
  return { window: { closed_at_ms }, bets: bets.map(capped) };
}

function refusal({ table, ledger }, bets, player, violation) {
  const slip = [...ledger.carried, ...bets].filter((bet) => bet.player === player);
  return new IllegalMove(explain(violation, table, ledger.seat(player).name, slip));
}
