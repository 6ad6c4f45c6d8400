/** How the table speaks of bets that are yet to be settled. */

import { counters, figure, staked } from "../game/counters.js";
import { shortfall, winCap } from "../game/limits.js";
import { capitalised, listed, positionName, sentences } from "../game/names.js";
import { chance } from "../game/odds.js";
import { isLate } from "../game/state.js";

const LATE_FATES = { forfeit: "forfeited", return: "returned" };

export function advice(game, player) {
  const { phase, state, ruined } = game;
  const seat = state.ledger.seat(player);
  if (ruined === "players") return "Every player is out of counters.";
  if (ruined === "bank") return "The bank cannot pay another win.";
  return {
    open: game.isOut(seat)
      ? `${seat.name} is out of counters. Choose another player.`
      : `Put a chip on ${placesToBet(state.table)}.`,
    spinning: sentences(boostNews(state.draw), forfeitWarning(state.table)),
    unpaid: "The result must be paid before play goes on.",
    respin: sentences("The banker must spin again.", forfeitWarning(state.table)),
  }[phase];
}

/** What a bet of one `chip` on each of its spots would be. */
export function offer(state, position, chip) {
  const { table } = state;
  const name = positionName(table, position);
  const spot = table.spot(position);
  if (!spot) return `${name} · ${counters(chip * table.chipCount(position))} · ${chipList(table, position)}`;
  const kind = spot.points.length > 0 ? capitalised(spot.kind) : listed(spot.pockets);
  const odds = table.isMoneyWheel ? `chance ${chance(table, spot)}` : `${spot.odds_against} against`;
  const sharing = table.boosted_kinds.includes(spot.kind) && "shares boosts";
  return [name, kind, `pays ${price(spot)}`, odds, sharing, owners(state, position)]
    .filter(Boolean)
    .join(" · ");
}

export function price({ pays, pays_both, needs_both, same_pocket }) {
  if (same_pocket) return `${pays} if both balls share a pocket`;
  if (needs_both) return `${pays} if both balls land on it`;
  if (pays_both === pays) return `${pays} with either ball`;
  return pays_both ? `${pays} with one ball, ${pays_both} with both` : pays;
}

export function sharingNote(kinds) {
  const bets = listed(kinds.map((kind) => `${kind.replace("_", " ")}s`));
  return kinds.length > 0 && `${capitalised(bets)} that cover a boosted number get a share of its boost.`;
}

/** Why a chip that touches `cells` makes no bet. */
export function noBet(table, cells) {
  const names = [...new Set(cells.map((cell) => positionName(table, cell.position)))];
  if (names.length === 0) return `There is no bet there. Put the chip on ${placesToBet(table)}.`;
  return `This table has no bet ${names.length > 1 ? "between" : "on"} ${listed(names)}.`;
}

export function placement(state, bet) {
  const { table, ledger } = state;
  const { name } = ledger.seat(bet.player);
  const placed = `${name} puts ${counters(bet.stake)} on ${positionName(table, bet.position)}`;
  if (isLate(state, bet)) return `${placed}, too late. It will be ${LATE_FATES[table.rules.late_bets]}.`;

  const spot = table.spot(bet.position);
  const slip = ledger.lying.filter(({ player }) => player === bet.player);
  const shares = owners(state, bet.position);
  const mayBeCapped = bet.max_payout - bet.stake / table.chipCount(bet.position) >= table.limits.max_win;
  return sentences(
    spot ? `${placed}, which pays ${price(spot)}.` : `${placed}: ${chipList(table, bet.position)}.`,
    shares && `${shares}.`,
    shortfall(table, name, slip),
    mayBeCapped && winCap(table),
  );
}

/** Who has what in a stack, if several players share it. */
function owners({ table, ledger }, position) {
  const chips = ledger.lying.flatMap((bet) => table.spread(bet)).filter((chip) => chip.position === position);
  const parts = [...Map.groupBy(chips, ({ player }) => player)].map(
    ([player, own]) => `${ledger.seat(player).name} has ${figure(staked(own))}`,
  );
  return parts.length > 1 && `${listed(parts)} there`;
}

function placesToBet({ spots, cells }) {
  const inCells = new Set(cells.map(({ position }) => position));
  const hasLines = spots.some(({ position, points }) => points.length > 0 && !inCells.has(position));
  return hasLines ? "a cell, a line or a corner" : "a cell";
}

function chipList(table, position) {
  const spots = table
    .chips(position)
    .map((chip) => chip.position + (chip.count > 1 ? ` ×${chip.count}` : ""));
  return listed(spots);
}

export function boostNews(draw) {
  const boosts = Object.entries(draw?.boosts ?? {}).map(([pocket, odds]) => `${pocket} at ${odds}`);
  return boosts.length > 0 ? `Boosted: ${listed(boosts)}.` : "";
}

/** A late chip that is returned costs nothing, and so needs no warning. */
function forfeitWarning({ rules }) {
  return rules.late_bets === "forfeit" && "A chip put down now would be forfeited.";
}
