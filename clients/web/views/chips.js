/** Counters as they lie on the felt. */

import { figure, staked, total } from "../game/counters.js";
import { isPrisoner } from "../game/ledger.js";
import { svg } from "./dom.js";

// A stack is drawn at this radius and then scaled.
const RADIUS = 30;
// Stacks on one point lie this far apart, or closer if they would spread wider than the fan.
const SPACING = 46;
const FAN = 110;
const MOST_LAYERS = 4;

/** One stack for each player's like bets on a point, fanned out where several share it. */
export function drawStacks(game, projection) {
  return byPoint(game, game.ledger.lying, projection).map(({ bets, transform }) => {
    const stacks = [...Map.groupBy(bets, (bet) => `${isPrisoner(bet)} ${bet.player}`).values()];
    const spacing = Math.min(SPACING, FAN / (stacks.length - 1));
    const drawn = stacks.map((stack, index) =>
      drawStack(stack, game.ledger.seatOf(stack[0]), spacing * (index - (stacks.length - 1) / 2)),
    );
    return svg("g", { transform }, ...drawn);
  });
}

/** A tag on each point that a settlement paid. */
export function drawPayouts(game, projection) {
  const { results, carried_results } = game.settlement;
  const paid = [...carried_results, ...results].filter((result) => result.payout > 0);
  return byPoint(game, paid, projection).map(({ bets, transform }) => {
    const text = `+${figure(total(bets.map((result) => result.payout)))}`;
    const width = 26 + 15 * text.length;
    const plate = svg("rect", { x: -width / 2, y: -19, width, height: 38, rx: 19 });
    return svg("g", { transform }, svg("g", { class: "payout" }, plate, svg("text", {}, text)));
  });
}

function byPoint(game, bets, projection) {
  return [...Map.groupBy(bets, (bet) => game.points.get(bet.id))].map(([point, group]) => {
    const { x, y } = projection.toScreen(point);
    return { bets: group, transform: `translate(${x} ${y}) scale(${projection.chipRadius / RADIUS})` };
  });
}

function drawStack(bets, seat, shift) {
  const [first] = bets;
  const amount = figure(staked(bets));
  const layers = Math.min(bets.length, MOST_LAYERS);
  const edges = Array.from({ length: layers }, (_, layer) =>
    svg("circle", { class: "edge", r: RADIUS, cy: 3.5 * (layers - layer) }),
  );
  return svg(
    "g",
    {
      class: `stack seat-${seat.number}${isPrisoner(first) ? " prisoner" : ""}`,
      transform: `translate(${shift} 0)`,
      "data-position": first.position,
    },
    ...edges,
    svg("circle", { class: "face", r: RADIUS }),
    svg("circle", { class: "notches", r: RADIUS - 4, pathLength: 24 }),
    svg("circle", { class: "inlay", r: RADIUS - 10 }),
    ...(isPrisoner(first) ? drawCage() : []),
    svg("text", { "font-size": Math.min(24, 62 / amount.length) }, amount),
  );
}

function drawCage() {
  return [
    svg("rect", { class: "cage", x: -39, y: -38, width: 78, height: 79, rx: 7 }),
    svg("path", { class: "cage", d: "M-22-38v79M22-38v79M0-38v22M0 41v-25" }),
  ];
}
