/** A game's state, as docs/reference/formats.md lists it: how one begins, opens and moves to another table. */

import { RequestRefused } from "../api.js";
import { renewSeed } from "./fairness.js";
import { isPrisoner, Ledger, SEATS } from "./ledger.js";
import { listed, NO_SPIN, sentences, VOID } from "./names.js";
import { newRoundId } from "./round-ids.js";
import { readGame } from "./saved-game.js";
import { ballsOf, Table } from "./table.js";

const FIRST_TABLE = { rule_set: "milton-bradley-1939" };
const FIRST_PLAYERS = SEATS.slice(0, 3).map((id, index) => ({ id, name: `Player ${index + 1}` }));
const FIRST_BOX = 4000;

/** The state for a stored text, or a new game for null. `known` is a table that need not be asked for again. */
export async function loadState(api, stored, known) {
  if (stored === null) {
    const state = { ledger: Ledger.deal(FIRST_PLAYERS, FIRST_BOX), last: null, seed: null, revealed: [] };
    await sitAt(state, await openTable(api, FIRST_TABLE));
    return state;
  }
  const saved = readGame(stored);
  saved.round_id ??= newRoundId();
  const table = known?.matches(saved.table) ? known : await nearestTable(api, saved.table);
  const fits = table.matches(saved.table) && saved.ledger.lying.every((bet) => table.chipCount(bet.position));
  // The first release saved a seed without its payout table.
  if (fits) return { ...saved, table, seed: saved.seed && { ...saved.seed, ...table.names } };
  await abandon(saved, saved.table, table);
  return saved;
}

export async function openTable(api, names, signal) {
  const { rule_sets, payout_tables } = await api.listCatalog(signal);
  return new Table({ ...(await api.describeTable(names, signal)), catalog: { rule_sets, payout_tables } });
}

/** The named table as the server has it now, or else the closest one that it still has. */
export async function nearestTable(api, { rule_set, payout_table }) {
  for (const names of [{ rule_set, payout_table }, { rule_set }]) {
    try {
      return await openTable(api, names);
    } catch (error) {
      if (!(error instanceof RequestRefused)) throw error;
    }
  }
  return openTable(api, FIRST_TABLE);
}

/** Starts afresh at `table`. The felt must be empty. */
export async function sitAt(state, table) {
  Object.assign(state, { table, round_id: newRoundId(), closed_at_ms: null, draw: null, history: [] });
  await renewSeed(state);
}

/** Nobody can settle bets whose rules are gone, so every stake goes back whole, prisoners too. */
export async function abandon(state, pinned, table) {
  const { lying } = state.ledger;
  state.ledger.giveBack(lying);
  const results = lying.map(({ player, position, stake }) => {
    return { player, position, stake, outcome: "returned", payout: stake, held: 0 };
  });
  const spin = state.draw?.spin ?? NO_SPIN;
  const cancelled =
    spin !== NO_SPIN && `The result, ${listed(ballsOf(spin))}, is cancelled: nothing wins or loses.`;
  state.last = {
    spin: VOID,
    boosts: {},
    results,
    called_off: sentences(whyAbandoned(pinned, table), cancelled),
  };
  await sitAt(state, table);
}

export function isLate({ closed_at_ms }, bet) {
  return closed_at_ms !== null && bet.placed_at_ms >= closed_at_ms;
}

/** How a bet on the felt stands: `live`, `late` or `prisoner`. */
export function standing(state, bet) {
  if (isPrisoner(bet)) return "prisoner";
  return isLate(state, bet) ? "late" : "live";
}

/** Later than every time in the round, so that no tie or change of the clock can make a chip late or timely. */
export function now({ ledger, closed_at_ms }) {
  const latest = Math.max(closed_at_ms ?? 0, ledger.bets.at(-1)?.placed_at_ms ?? 0);
  return Math.max(Date.now(), latest + 1);
}

function whyAbandoned(pinned, table) {
  if (table.matches(pinned)) return "The server cannot settle this round.";
  if (table.hasNames(pinned)) return `The server has changed the rules of ${pinned.rule_set}.`;
  const gone = table.rule_set === pinned.rule_set ? `the prices ${pinned.payout_table}` : pinned.rule_set;
  return `The server no longer has ${gone}, so play moves to ${table.rule_set}.`;
}
