/**
 * The life of a round in a game's back end: validate, debit, settle, credit and carry.
 * Run it with `npm run example -- http://127.0.0.1:8080`.
 */

import { type Bet, type CarriedBet, Client, type Table } from "croupier-client";

const client = new Client(process.argv[2] ?? "http://127.0.0.1:8080", {
  apiKey: process.env.CROUPIER_API_KEY,
});

// Croupier keeps nothing, so all of this belongs in the game's own database.
const table: Table = { rule_set: "milton-bradley-1939" };
const wallets = new Map([["p1", 100]]);
let accepted: Bet[] = [];
let carried: CarriedBet[] = [];

function balance(player: string): number {
  return wallets.get(player) ?? 0;
}

async function accept(player: string, position: string, stake: number): Promise<void> {
  // Limits concern the whole slip, so the new bet is checked together with the others.
  const bets = [...accepted, { player, position, stake }];
  const verdict = await client.validateBets({ table, bets, carried });
  if (!verdict.valid || stake > balance(player)) {
    const violation = verdict.checks.find((check) => check.violation)?.violation;
    console.log(`${stake} on ${position} is refused: ${violation?.reason ?? "the wallet is short"}`);
    return;
  }
  wallets.set(player, balance(player) - stake);
  accepted = bets;
  // From now on, a server whose rules have changed refuses these bets instead of settling them otherwise.
  table.expect_digest = verdict.rules_digest;
  console.log(`${stake} on ${position} is accepted: ${player} has ${balance(player)}`);
}

async function settle(spin: string): Promise<void> {
  // A round keeps its id through every retry. XTS, the currency for tests, keeps these apart from real money.
  const round = { round_id: crypto.randomUUID(), tags: { currency: "XTS" } };
  const settlement = await client.settleSpin({ ...round, table, spin, bets: accepted, carried });
  for (const { position, outcome, payout } of [...settlement.carried_results, ...settlement.results]) {
    console.log(`Spin ${spin}: ${position} is ${outcome} and pays ${payout}`);
  }

  // Commit these together and once for each round. Carried bets are not debited again.
  for (const { player, payout } of settlement.players) wallets.set(player, balance(player) + payout);
  accepted = [];
  carried = settlement.carried;
  console.log(`p1 has ${balance("p1")}, with ${settlement.totals.held} on the table`);
}

await accept("p1", "red", 10);
await accept("p1", "17-20", 2);
await accept("p1", "3-4", 2);

// Fixed spins show the prison. A game stores its wheel's result, or `drawSpin`'s, before it settles.
await settle("0");
await settle("32");
