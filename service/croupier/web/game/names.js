/** What a player calls spots, kinds and results. */

import { readNeighbours } from "./table.js";

export const NO_SPIN = "no-spin";
export const VOID = "void";

const LIST = new Intl.ListFormat("en-GB");

export function listed(items) {
  return LIST.format(items);
}

export function capitalised(name) {
  return name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
}

export function positionName(table, position) {
  const around = readNeighbours(position);
  if (around) return `${around.pocket} and its ${2 * around.reach} neighbours`;
  return table.cell(position)?.label || capitalised(position.replace(/(?<=[a-z]{2})-(?=[a-z]{2}|\d)/g, " "));
}

export function spinName(table, spin) {
  return spin === NO_SPIN ? "On the line" : `${spin} ${table.colorOf(spin)}`;
}
