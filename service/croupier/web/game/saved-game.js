/** The stored form of a game, which docs/reference/formats.md specifies. Every release reads it. */

import { UnreadableGame } from "./errors.js";
import { Ledger, SEATS } from "./ledger.js";

const FORMAT = 1;

const text = (value) => typeof value === "string";
const word = (value) => text(value) && value !== "";
const whole = (value) => Number.isSafeInteger(value) && value >= 0;
const positive = (value) => whole(value) && value > 0;
const seat = (value) => SEATS.includes(value);
const isObject = (value) => value?.constructor === Object;
const optional = (check) => (value) => value === undefined || value === null || check(value);
const list = (check) => (value) => Array.isArray(value) && value.every(check);
const map = (check) => (value) => isObject(value) && Object.values(value).every(check);
const record = (fields) => (value) =>
  isObject(value) && Object.entries(fields).every(([name, check]) => check(value[name]));

const BET = { player: seat, position: word, stake: positive };
const DRAW = { spin: word, boosts: map(word) };
const RESULT = record({
  ...BET,
  outcome: word,
  payout: whole,
  held: whole,
  pays: optional(word),
  capped: optional(whole),
  chips: optional(list(record({ position: word, payout: whole }))),
  late: optional((value) => value === true),
});
const SEED = record({
  server_seed: word,
  commitment: word,
  client_seed: text,
  rule_set: word,
  payout_table: optional(word),
  balls: optional(positive),
  wheel: list(record({ pocket: word, color: word })),
  boost_plan: optional(isObject),
  spins: list(record({ ...DRAW, client_seed: text, nonce: whole })),
});
const isGame = record({
  table: record({ rule_set: word, payout_table: word, expect_digest: word }),
  ledger: record({
    share: positive,
    in_play: whole,
    bank: whole,
    seats: list(record({ id: seat, name: word, balance: whole })),
    bets: list(record({ ...BET, id: word, placed_at_ms: whole })),
    carried: list(record({ ...BET, id: word, prison_depth: whole })),
    points: map(record({ x: Number.isFinite, y: Number.isFinite })),
    chips_placed: whole,
  }),
  round_id: optional(word),
  closed_at_ms: optional(whole),
  draw: optional(record(DRAW)),
  last: optional(record({ ...DRAW, results: list(RESULT), called_off: optional(word) })),
  history: list(word),
  seed: optional(SEED),
  revealed: list(SEED),
  moves: optional(list(whole)),
});

export function writeGame(state) {
  return JSON.stringify({ format: FORMAT, ...state });
}

/** A game's state, but with only the names of its table. */
export function readGame(stored) {
  const { format, ...saved } = parsed(stored) ?? {};
  if (format > FORMAT) {
    throw new UnreadableGame(`A later release saved it, in format ${format}.`, stored);
  }
  if (format !== FORMAT || !isGame(saved)) throw new UnreadableGame("It is damaged.", stored);
  const state = { ...saved, ledger: new Ledger(saved.ledger) };
  if (!addsUp(state)) throw new UnreadableGame("Its counters do not add up.", stored);
  return state;
}

function parsed(stored) {
  try {
    return JSON.parse(stored);
  } catch {
    return null;
  }
}

function addsUp({ ledger, last }) {
  const { seats, lying } = ledger;
  const areDistinct = (entries) => new Set(entries.map(({ id }) => id)).size === entries.length;
  return (
    seats.length > 0 &&
    areDistinct(seats) &&
    areDistinct(lying) &&
    [...lying, ...(last?.results ?? [])].every(({ player }) => ledger.seat(player)) &&
    ledger.bank + ledger.inHand + ledger.onFelt === ledger.in_play
  );
}
