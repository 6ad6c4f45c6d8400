/** Counters as they lie on the felt. */

import { figure, staked } from "../game/counters.js";
import { standing } from "../game/state.js";
import { svg } from "./dom.js";
import { CHIP_RADIUS, translation } from "./projection.js";

// A stack is drawn at this radius and then scaled.
const RADIUS = 30;
const MOST_LAYERS = 4;
// Live, late and imprisoned stacks on one point shrink, so that side by side they still lie in one cell.
const SCALES = [1, 0.72, 0.5];

/**
 * Players share a stack, each with a part of its rim, so that it lies exactly on its spot. A tag gives the part of
 * the `chosen` player.
 */
export function drawStacks(state, projection, chosen) {
  const { table, ledger } = state;
  const chips = ledger.lying.flatMap((bet) => table.spread(bet));
  const pointOf = ({ id, position }) => ledger.points[id] ?? table.spot(position).points[0];
  // A chip in a cell is drawn last, so that those on its lines cannot cover it.
  const layer = ({ position }) => Number(Boolean(table.cell(position)));
  const inLayers = chips.filter(pointOf).sort((a, b) => layer(a) - layer(b));
  const onFelt = Map.groupBy(inLayers, (chip) => translation(projection, pointOf(chip)));
  return [...onFelt].map(([place, here]) => {
    const stacks = [...Map.groupBy(here, (chip) => standing(state, chip))];
    const scale = (SCALES[stacks.length - 1] * CHIP_RADIUS) / RADIUS;
    const shift = (index) => 2.1 * RADIUS * (index - (stacks.length - 1) / 2);
    const drawn = stacks.map(([status, bets], index) => drawStack(bets, status, shift(index), chosen));
    return svg("g", { transform: `${place} scale(${scale})` }, ...drawn);
  });
}

/** An outline wherever a bet would put a chip. */
export function drawOutlines(table, projection, position) {
  return table.chips(position).flatMap((chip) => {
    const [point] = table.spot(chip.position).points;
    if (!point) return [];
    return svg(
      "g",
      { class: "outline", "data-position": chip.position, transform: translation(projection, point) },
      svg("circle", { r: CHIP_RADIUS }),
      svg("text", {}, chip.count > 1 ? `×${chip.count}` : ""),
    );
  });
}

function drawStack(bets, status, shift, chosen) {
  const amount = figure(staked(bets));
  const parts = Map.groupBy(bets, ({ player }) => player);
  const layers = bets.slice(-MOST_LAYERS);
  const edges = layers.map(({ player }, layer) =>
    svg("circle", { class: `edge ${player}`, r: RADIUS, cy: 2.5 * (layers.length - layer) }),
  );
  return svg(
    "g",
    { class: `stack ${status}`, transform: `translate(${shift} 0)`, "data-position": bets[0].position },
    ...edges,
    ...drawRim(parts),
    svg("circle", { class: "inlay", r: RADIUS - 9 }),
    ...(status === "prisoner" ? drawCage() : []),
    svg("text", { class: "amount", "font-size": Math.min(31, 56 / amount.length) }, amount),
    ...(status === "late" ? drawLateTag() : []),
    ...(parts.size > 1 && parts.has(chosen) ? [drawPart(chosen, staked(parts.get(chosen)))] : []),
  );
}

/** Each player's arc is as long as their part of the stake. */
function drawRim(parts) {
  const whole = staked([...parts.values()].flat());
  let start = 0;
  const arcs = [...parts].map(([player, bets]) => {
    const share = staked(bets) / whole;
    const dashes = {
      pathLength: 1,
      "stroke-dasharray": `${share} ${1 - share}`,
      "stroke-dashoffset": -start,
    };
    start += share;
    return svg("circle", { class: `face ${player}`, r: RADIUS - 6, ...dashes });
  });
  // Deep notches would hide the colours of a shared rim.
  const depth = parts.size > 1 ? 2 : 6;
  const notches = { class: "notches", r: RADIUS - depth / 2, pathLength: 24, "stroke-width": depth };
  return [...arcs, svg("circle", notches)];
}

function drawPart(player, stake) {
  const text = figure(stake);
  const width = 12 + 13 * text.length;
  return svg(
    "g",
    { class: `part ${player}`, transform: "translate(26 -29)" },
    svg("rect", { x: -width / 2, y: -13, width, height: 26, rx: 13 }),
    svg("text", {}, text),
  );
}

function drawCage() {
  return [
    svg("rect", { class: "cage", x: -35, y: -35, width: 70, height: 73, rx: 7 }),
    svg("path", { class: "cage", d: "M-22-35v73M22-35v73M0-35v18M0 38v-21" }),
  ];
}

function drawLateTag() {
  return [
    svg("rect", { class: "tag", x: -30, y: 13, width: 60, height: 23, rx: 5 }),
    svg("text", { class: "tag-text", y: 25 }, "LATE"),
  ];
}
