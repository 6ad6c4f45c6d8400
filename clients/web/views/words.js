/** How the table speaks of spots and results. */

import { counters, figure } from "../game/counters.js";
import { NO_SPIN } from "../game/game.js";

const LATE_FATES = { forfeit: "forfeited", return: "returned" };

export function capitalised(name) {
  return name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
}

export function positionName(table, position) {
  return table.cell(position)?.label ?? capitalised(position.replace(/(?<=[a-z])-/, " "));
}

export function spotOffer(table, { position, kind, pays, odds_against }) {
  const name = positionName(table, position);
  return `${name} · ${capitalised(kind)} · pays ${pays} · ${odds_against} against`;
}

export function lateWarning(table) {
  return `A late chip is ${LATE_FATES[table.rules.late_bets]}.`;
}

export function placement(table, { player, stake, position, isLate }) {
  const placed = `${player} puts ${counters(stake)} on ${positionName(table, position)}`;
  return isLate ? `${placed}. ${lateWarning(table)}` : `${placed}, which pays ${table.spot(position).pays}.`;
}

export function spinName(table, spin) {
  return spin === NO_SPIN ? "On the line" : `${spin} ${table.cell(spin).color}`;
}

export function fate({ outcome, pays, payout }) {
  const verdict = pays ? `${outcome} at ${pays}` : outcome;
  return payout > 0 ? `${verdict}, paid ${figure(payout)}` : verdict;
}

export function payments({ players, spin }) {
  const sentences = players.map(({ player, stake, carried_in, payout, held }) => {
    const news = [
      payout > 0 && `is paid ${figure(payout)}`,
      held > 0 && `has ${figure(held)} ${spin === NO_SPIN ? "standing" : "imprisoned"}`,
    ].filter(Boolean);
    return `${player} ${news.join(" and ") || `loses ${figure(stake + carried_in)}`}.`;
  });
  return sentences.join(" ");
}
