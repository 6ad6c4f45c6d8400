/** The ring of the wheel: a wedge for each segment, and the labels. Lengths are in the wheel's units. */

import { svg } from "./dom.js";
import { painted } from "./paint.js";

const RADII = { numbers: 178, rim: 196, moneyRim: 226, moneyLabels: 218 };
// A money wheel's label runs inward from the rim, for this far at most.
const LABEL_ROOM = 84;
// A smaller label could not be read, and the segment's tint has to name it.
const SMALLEST_LABEL = 8;

export function drawSegments(table) {
  const { wheel, isMoneyWheel } = table;
  const step = 360 / wheel.length;
  const half = Math.PI / wheel.length;
  const rim = isMoneyWheel ? RADII.moneyRim : RADII.rim;
  const corner = (side) => `${side * rim * Math.sin(half)} ${-rim * Math.cos(half)}`;
  const d = `M0 0 ${corner(-1)}A${rim} ${rim} 0 0 1 ${corner(1)}Z`;
  const turned = (segment, index, child) =>
    painted(
      svg("g", { "data-pocket": segment.pocket, transform: `rotate(${index * step})` }, child),
      segment,
    );

  const wedges = wheel.map((segment, index) => turned(segment, index, svg("path", { d })));
  const labels = runs(wheel).flatMap(({ segment, first, count }) => {
    const label = isMoneyWheel ? moneyLabel(segment.pocket, count * half) : number(segment.pocket, half);
    return label ? turned(segment, first + (count - 1) / 2, label) : [];
  });
  return { wedges, labels };
}

/** Neighbouring segments of one pocket share a label. */
function runs(wheel) {
  const found = [];
  for (const [first, segment] of wheel.entries()) {
    if (found.at(-1)?.segment.pocket === segment.pocket) found.at(-1).count += 1;
    else found.push({ segment, first, count: 1 });
  }
  return found;
}

function number(label, halfAngle) {
  const size = Math.min(26, 215 * halfAngle, (450 * halfAngle) / label.length);
  return svg("text", { y: -RADII.numbers, "font-size": size }, label);
}

function moneyLabel(label, halfAngle) {
  const size = Math.min(40, 390 * halfAngle, LABEL_ROOM / (0.7 * label.length));
  const transform = `translate(0 ${-RADII.moneyLabels}) rotate(90)`;
  return size >= SMALLEST_LABEL && svg("text", { class: "radial", transform, "font-size": size }, label);
}
