/** Counters as they lie on the felt. */

import { figure, staked } from "../game/counters.js";
import { standing } from "../game/state.js";
import { svg } from "./dom.js";
import { translation } from "./projection.js";

// A stack is drawn at this radius and then scaled.
const RADIUS = 30;
const MOST_LAYERS = 4;
// Live, late and imprisoned stacks on one point shrink, so that side by side they still lie in one cell.
const SCALES = [1, 0.72, 0.5];

/** Players share a stack, each with a part of its rim, so that it lies exactly on its spot. */
export function drawStacks(state, projection) {
  const { table, ledger } = state;
  const chips = ledger.lying.flatMap((bet) => table.spread(bet));
  const pointOf = ({ id, position }) => ledger.points[id] ?? table.spot(position).points[0];
  const onFelt = Map.groupBy(chips.filter(pointOf), (chip) => translation(projection, pointOf(chip)));
  return [...onFelt].map(([place, here]) => {
    const stacks = [...Map.groupBy(here, (chip) => standing(state, chip))];
    const scale = (SCALES[stacks.length - 1] * projection.chipRadius) / RADIUS;
    const shift = (index) => 2.1 * RADIUS * (index - (stacks.length - 1) / 2);
    const drawn = stacks.map(([status, bets], index) => drawStack(bets, status, shift(index)));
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
      svg("circle", { r: projection.chipRadius }),
      svg("text", {}, chip.count > 1 ? `×${chip.count}` : ""),
    );
  });
}

function drawStack(bets, status, shift) {
  const amount = figure(staked(bets));
  const layers = bets.slice(-MOST_LAYERS);
  const edges = layers.map(({ player }, layer) =>
    svg("circle", { class: `edge ${player}`, r: RADIUS, cy: 2.5 * (layers.length - layer) }),
  );
  return svg(
    "g",
    { class: `stack ${status}`, transform: `translate(${shift} 0)`, "data-position": bets[0].position },
    ...edges,
    ...drawRim([...new Set(bets.map((bet) => bet.player))]),
    svg("circle", { class: "inlay", r: RADIUS - 11 }),
    ...(status === "prisoner" ? drawCage() : []),
    svg("text", { class: "amount", "font-size": Math.min(24, 60 / amount.length) }, amount),
    ...(status === "late" ? drawLateTag() : []),
  );
}

function drawRim(players) {
  const arcs = players.map((player, index) =>
    svg("circle", {
      class: `face ${player}`,
      r: RADIUS - 6,
      pathLength: players.length,
      "stroke-dasharray": `1 ${players.length - 1}`,
      "stroke-dashoffset": -index,
    }),
  );
  // Deep notches would hide the colours of a shared rim.
  const depth = players.length > 1 ? 2 : 7;
  const notches = { class: "notches", r: RADIUS - depth / 2, pathLength: 24, "stroke-width": depth };
  return [...arcs, svg("circle", notches)];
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
