/** The layout printed on the felt. */

import { svg } from "./dom.js";
import { frame, UPRIGHT } from "./projection.js";

// A label needs this much room for full-size lettering.
const ROOMY = 150;

export function drawCells(table, projection) {
  const pockets = new Set(table.wheel.map(({ pocket }) => pocket));
  return table.cells.map((cell) => {
    const box = frame(projection, [cell]);
    const face = pockets.has(cell.position) ? pocketFace(cell, box) : outsideFace(cell, box, projection);
    return svg(
      "g",
      { class: `cell ${cell.color ?? ""}`, "data-position": cell.position },
      svg("rect", box),
      svg("g", { transform: `translate(${box.x + box.width / 2} ${box.y + box.height / 2})` }, ...face),
    );
  });
}

function pocketFace({ label }, { width, height }) {
  const oval = { class: "paint", rx: Math.min(width * 0.38, 44), ry: Math.min(height * 0.4, 48) };
  return [svg("ellipse", oval), svg("text", { class: "pocket" }, label)];
}

function outsideFace({ label, color }, { width, height }, projection) {
  const isSideways = projection === UPRIGHT && height >= width;
  const isCramped = color || (isSideways ? height : width) < ROOMY;
  const lettering = { class: isCramped ? "small" : "", transform: `rotate(${isSideways ? 90 : 0})` };
  const [across, down] = [width * 0.44, height * 0.44];
  const diamond = svg("path", { class: "paint", d: `M${-across} 0 0 ${-down} ${across} 0 0 ${down}Z` });
  return [...(color ? [diamond] : []), svg("text", lettering, label)];
}
