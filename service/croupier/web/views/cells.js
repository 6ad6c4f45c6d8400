/** The layout printed on the felt. */

import { svg } from "./dom.js";
import { frame } from "./projection.js";

// A letter is about this wide, for its height.
const LETTER_WIDTH = 0.6;

export function drawCells(table, projection) {
  const largest = projection.chipRadius * 1.45;
  return table.cells.map((cell) => {
    const box = frame(projection, [cell]);
    const face = table.colorOf(cell.position) ? pocketFace : outsideFace;
    return svg(
      "g",
      { class: `cell ${cell.color ?? ""}`, "data-position": cell.position },
      svg("rect", box),
      svg(
        "g",
        { transform: `translate(${box.x + box.width / 2} ${box.y + box.height / 2})` },
        ...face(cell, box, largest),
      ),
    );
  });
}

/** A tag with its odds on each boosted pocket, in the corner that neither the number nor a chip takes. */
export function drawBoosts(table, projection, boosts) {
  const height = projection.chipRadius * 0.8;
  const cells = table.cells.filter(({ position }) => Object.hasOwn(boosts, position));
  return cells.map((cell) => {
    const { x, y } = frame(projection, [cell]);
    const odds = boosts[cell.position];
    const width = height * (0.4 + 0.45 * odds.length);
    return svg(
      "g",
      { class: "boost", transform: `translate(${x} ${y})` },
      svg("rect", { width, height, rx: 4 }),
      svg("text", { x: width / 2, y: height / 2, "font-size": height * 0.85 }, odds),
    );
  });
}

function pocketFace({ label }, { width, height }, largest) {
  const oval = { class: "paint", rx: Math.min(width * 0.38, 44), ry: Math.min(height * 0.4, 48) };
  const size = Math.min(largest, fitted(label, 1.6 * oval.rx));
  return [svg("ellipse", oval), svg("text", { class: "pocket", "font-size": size }, label)];
}

function outsideFace({ label, color }, { width, height }, largest) {
  const isSideways = height > 1.5 * width;
  const room = (isSideways ? height : width) * (color ? 0.8 : 1);
  const size = Math.min(largest * 0.8, fitted(label, room), Math.min(width, height) * 0.6);
  const [across, down] = [width * 0.44, height * 0.44];
  const diamond = svg("path", { class: "paint", d: `M${-across} 0 0 ${-down} ${across} 0 0 ${down}Z` });
  const lettering = { "font-size": size, transform: `rotate(${isSideways ? 90 : 0})` };
  return [...(color ? [diamond] : []), svg("text", lettering, label)];
}

function fitted(label, room) {
  return room / (LETTER_WIDTH * label.length);
}
