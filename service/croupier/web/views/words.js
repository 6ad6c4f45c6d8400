/** How the table speaks of bets and results. */

import { counters, figure, staked, total } from "../game/counters.js";
import { shortfall, winCap } from "../game/limits.js";
import { capitalised, listed, NO_SPIN, positionName, spinName, VOID } from "../game/names.js";
import { isLate } from "../game/state.js";

const LATE_FATES = { forfeit: "forfeited", return: "returned" };

export function advice({ phase, state, ruined }) {
  if (ruined === "players") return "Every player is out of counters.";
  if (ruined === "bank") return "The bank cannot pay another win. Refill it, or start a new game.";
  return {
    open: `Put a chip on ${placesToBet(state.table)}.`,
    spinning: [boostNews(state.draw), lateWarning(state.table)].join(" ").trim(),
    unpaid: "The result must be paid before play goes on.",
    respin: `The banker must spin again. ${lateWarning(state.table)}`,
  }[phase];
}

/** What a bet of one `chip` on each of its spots would be. */
export function offer(table, position, chip) {
  const name = positionName(table, position);
  const spot = table.spot(position);
  if (!spot) return `${name} · ${counters(chip * table.chipCount(position))} · ${chipList(table, position)}`;
  const kind = spot.points.length > 0 ? capitalised(spot.kind) : listed(spot.pockets);
  return `${name} · ${kind} · pays ${spot.pays} · ${spot.odds_against} against`;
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
  if (isLate(state, bet)) return `${placed}, too late. ${lateWarning(table)}`;

  const spot = table.spot(bet.position);
  const slip = ledger.lying.filter(({ player }) => player === bet.player);
  const mayBeCapped = bet.max_payout - bet.stake / table.chipCount(bet.position) >= table.limits.max_win;
  return sentences(
    spot ? `${placed}, which pays ${spot.pays}.` : `${placed}: ${chipList(table, bet.position)}.`,
    shortfall(table, name, slip),
    mayBeCapped && winCap(table),
  );
}

export function fate({ outcome, pays, payout, capped, late }) {
  if (late) return `late, ${outcome}`;
  const paid = payout > 0 && outcome !== "returned";
  return [pays ? `${outcome} at ${pays}` : outcome, paid && `paid ${figure(payout)}`, capped && "capped"]
    .filter(Boolean)
    .join(", ");
}

/** The last settlement, and how each player came out of it. */
export function outcome({ table, ledger, last }) {
  const { spin, results, called_off } = last;
  if (called_off) return sentences(called_off, results.length > 0 && "Every stake has been returned.");
  const players = ledger.seats.map(({ id, name }) => {
    const own = results.filter(({ player }) => player === id);
    return own.length > 0 && `${name} ${listed(fortunes(own, spin))}.`;
  });
  const isCapped = results.some(({ capped }) => capped);
  return sentences(spin !== VOID && `${spinName(table, spin)}.`, ...players, isCapped && winCap(table));
}

/** The net result first, and then whatever it leaves unsaid. */
function fortunes(results, spin) {
  const net = total(results.map(({ payout, held, stake }) => payout + held - stake));
  const held = total(results.map((result) => result.held));
  const stakeOf = (fate) => staked(results.filter((result) => result.outcome === fate));
  const [released, returned, forfeited] = ["released", "returned", "forfeited"].map(stakeOf);
  const isDecided = results.some((result) => result.outcome === "won" || result.outcome === "lost");
  return [
    net > 0 && `wins ${figure(net)}`,
    net < 0 && `loses ${figure(-net)}${forfeited ? ` (${figure(forfeited)} forfeited as late)` : ""}`,
    net === 0 && (isDecided || !(held || released || returned)) && "breaks even",
    held && `has ${figure(held)} ${spin === NO_SPIN ? "standing" : "imprisoned"}`,
    released && `has ${figure(released)} released`,
    returned && `has ${spin === VOID ? "" : "a late "}${figure(returned)} returned`,
  ].filter(Boolean);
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

function lateWarning(table) {
  return `A late chip is ${LATE_FATES[table.rules.late_bets]}.`;
}

function sentences(...parts) {
  return parts.filter(Boolean).join(" ");
}
