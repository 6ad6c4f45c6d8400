/** Counters as they lie on the felt. Lengths are in the screen's units. */

import { figure, staked } from "../game/counters.js";
import { standing } from "../game/state.js";
import { svg } from "./dom.js";
import { CHIP_RADIUS, frame, translation } from "./projection.js";
import { drawTag, textWidth } from "./tags.js";

const MOST_LAYERS = 4;
// Live, late and imprisoned stacks on one point shrink, so that side by side they still lie in one cell.
const SCALES = [1, 0.72, 0.5];
// The inlay's radius, as a part of the chip's.
const INLAY = 0.72;
const MARK_RADIUS = 13;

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
  const points = [...onFelt].map(([transform, here]) => {
    const stacks = Map.groupBy(here, (chip) => standing(state, chip));
    return svg("g", { transform }, ...drawSideBySide([...stacks], projection, chosen));
  });
  const placeless = chips.filter((chip) => !pointOf(chip));
  return [...drawMarks(table, projection, placeless), ...points];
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
      svg(
        "text",
        { "font-size": Math.max(26, projection.leastFont) },
        chip.count > 1 ? `×${chip.count}` : "",
      ),
    );
  });
}

/** A spot with no cell has no place for a stack, so each pocket that it covers gets a mark in the player's colour. */
function drawMarks(table, projection, chips) {
  return table.cells.flatMap((cell) => {
    const covering = chips.filter(({ position }) => table.pockets(position).includes(cell.position));
    const { x, y, width, height } = frame(projection, [cell], -MARK_RADIUS - 4);
    return [...new Set(covering.map(({ player }) => player))].map((player, index) =>
      svg("circle", {
        class: `mark ${player}`,
        "data-position": cell.position,
        cx: x + width - index * MARK_RADIUS,
        cy: y + height,
        r: MARK_RADIUS,
      }),
    );
  });
}

function drawSideBySide(stacks, { leastFont }, chosen) {
  const radius = SCALES[stacks.length - 1] * CHIP_RADIUS;
  const shapes = stacks.map(([, bets]) => shapeFor(figure(staked(bets)), radius, leastFont));
  const spacing = 2.1 * Math.max(...shapes.map((shape) => shape.radius + shape.stretch));
  return stacks.map(([status, bets], index) => {
    const transform = `translate(${spacing * (index - (stacks.length - 1) / 2)} 0)`;
    const attributes = { class: `stack ${status}`, transform, "data-position": bets[0].position };
    return svg("g", attributes, ...drawStack(bets, status, shapes[index], chosen));
  });
}

/** An amount shrinks to fit its chip only while it can be read. After that, the chip grows by `stretch` each side. */
function shapeFor(amount, usualRadius, leastFont) {
  const fitted = (2 * INLAY * usualRadius) / textWidth(amount, 1);
  const font = Math.max(leastFont, Math.min(usualRadius, fitted));
  const radius = Math.max(usualRadius, (0.54 * font) / INLAY);
  const stretch = Math.max(0, textWidth(amount, font) / 2 - INLAY * radius);
  return { amount, font, leastFont, radius, stretch };
}

function drawStack(bets, status, shape, chosen) {
  const { amount, font, radius } = shape;
  const parts = Map.groupBy(bets, ({ player }) => player);
  const layers = bets.slice(-MOST_LAYERS);
  const edges = layers.map(({ player }, layer) => {
    const transform = `translate(0 ${(radius / 12) * (layers.length - layer)})`;
    return disc(shape, 1, { class: `edge ${player}`, transform });
  });
  return [
    ...edges,
    ...drawRim(parts, shape),
    disc(shape, INLAY, { class: "inlay" }),
    ...(status === "prisoner" ? drawCage(shape) : []),
    svg("text", { class: "amount", "font-size": font }, amount),
    ...(status === "late" ? [drawLateTag(shape)] : []),
    ...(parts.size > 1 && parts.has(chosen) ? [drawPart(chosen, staked(parts.get(chosen)), shape)] : []),
  ];
}

/** Each player's arc is as long as their part of the stake. */
function drawRim(parts, shape) {
  const band = (depth, attributes) =>
    disc(shape, 1 - depth / 2, { "stroke-width": depth * shape.radius, ...attributes });
  const whole = staked([...parts.values()].flat());
  let start = 0;
  const arcs = [...parts].map(([player, bets]) => {
    const share = staked(bets) / whole;
    const dashes = { "stroke-dasharray": `${share} ${1 - share}`, "stroke-dashoffset": -start };
    start += share;
    return band(0.4, { class: `face ${player}`, pathLength: 1, ...dashes });
  });
  // Deep notches would hide the colours of a shared rim.
  return [...arcs, band(parts.size > 1 ? 0.07 : 0.16, { class: "notches", pathLength: 24 })];
}

/** The outline of a chip, at a `part` of its radius. */
function disc({ radius, stretch }, part, attributes) {
  const rx = part * radius;
  return svg("rect", {
    x: -rx - stretch,
    y: -rx,
    width: 2 * (rx + stretch),
    height: 2 * rx,
    rx,
    ...attributes,
  });
}

function drawCage({ radius, stretch, font }) {
  const down = 1.2 * radius;
  const [across, bar] = [down + stretch, 0.78 * radius + stretch];
  const bars = [`${-bar} ${-down}V${down}`, `${bar} ${-down}V${down}`];
  // The middle bar is broken, so that it does not cross out the amount.
  const stubs = [`0 ${-down}V${-0.6 * font}`, `0 ${down}V${0.6 * font}`];
  return [
    svg("rect", { class: "cage", x: -across, y: -down, width: 2 * across, height: 2 * down, rx: 7 }),
    svg("path", { class: "cage", d: `M${[...bars, ...stubs].join("M")}` }),
  ];
}

function drawLateTag({ font, leastFont }) {
  const size = Math.max(18, leastFont);
  return drawTag("tag", "LATE", size, { x: 0, y: 0.45 * font + 0.55 * size });
}

function drawPart(player, stake, { font, leastFont, radius, stretch }) {
  const size = Math.max(22, leastFont);
  return drawTag(`part ${player}`, figure(stake), size, {
    x: 0.8 * radius + stretch,
    y: -0.45 * font - 0.55 * size,
  });
}
