/** A player's names for spots, kinds and results. */

import { ballsOf, readNeighbours } from "./table.js";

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
  if (spin === NO_SPIN) return "On the line";
  // A tinted pocket is not seen in its colour.
  const name = (label) => (table.pocket(label)?.tint ? label : `${label} ${table.pocket(label)?.color}`);
  return listed(ballsOf(spin).map(name));
}

export function sentences(...parts) {
  return parts.filter(Boolean).join(" ");
}
