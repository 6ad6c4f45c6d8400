/** The layout printed on the felt. */

import { chance } from "../game/odds.js";
import { svg } from "./dom.js";
import { painted } from "./paint.js";
import { frame } from "./projection.js";

// A letter is about this wide, for its height. A pocket's label is bold, and often in capitals.
const LETTER_WIDTH = { plain: 0.6, pocket: 0.75 };
const SIZES = { pocket: 44, outside: 34, caption: 14, boost: 26 };

export function drawCells(table, projection) {
  return table.cells.map((cell) => {
    const box = frame(projection, [cell]);
    const isPocket = table.pocket(cell.position);
    const face = svg(
      "g",
      { transform: `translate(${box.x + box.width / 2} ${box.y + box.height / 2})` },
      ...(cell.tint ? [plate(box)] : isPocket ? [oval(box)] : cell.color ? [diamond(box)] : []),
      isPocket ? pocketLabel(cell, box) : outsideLabel(cell, box),
      ...captions(table, cell, box),
    );
    return painted(svg("g", { class: "cell", "data-position": cell.position }, svg("rect", box), face), cell);
  });
}

export function drawRails(projection, rails) {
  return rails.map((ends) => {
    const [from, to] = ends.map(projection.toScreen);
    return svg("line", { class: "rail", x1: from.x, y1: from.y, x2: to.x, y2: to.y });
  });
}

/** A tag with its odds on each boosted pocket, in the corner that neither the number nor a chip takes. */
export function drawBoosts(table, projection, boosts) {
  const height = SIZES.boost;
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

function plate(box) {
  const [width, height] = [box.width - 12, box.height - 12];
  return svg("rect", { class: "paint", x: -width / 2, y: -height / 2, width, height, rx: 8 });
}

function oval({ width, height }) {
  return svg("ellipse", { class: "paint", rx: Math.min(width * 0.38, 44), ry: Math.min(height * 0.4, 48) });
}

function diamond({ width, height }) {
  const [across, down] = [width * 0.44, height * 0.44];
  return svg("path", { class: "paint", d: `M${-across} 0 0 ${-down} ${across} 0 0 ${down}Z` });
}

function pocketLabel({ label, tint }, { width }) {
  const room = tint ? width * 0.85 : Math.min(width * 0.7, 80);
  return svg(
    "text",
    { class: "pocket", "font-size": Math.min(SIZES.pocket, fitted(label, room, LETTER_WIDTH.pocket)) },
    label,
  );
}

function outsideLabel({ label, color }, { width, height }) {
  const isSideways = height > 1.5 * width;
  const room = (isSideways ? height : width) * (color ? 0.8 : 1);
  const size = Math.min(SIZES.outside, fitted(label, room), Math.min(width, height) * 0.6);
  return svg("text", { "font-size": size, transform: `rotate(${isSideways ? 90 : 0})` }, label);
}

/** A money wheel's spots differ in price and chance, so each prints both, clear of the chips. */
function captions(table, { position, label }, { width, height }) {
  const spot = table.spot(position);
  if (!table.isMoneyWheel || !spot) return [];
  return [`${label} pays ${spot.pays}`, `chance ${chance(table, spot)}`].map((text, line) => {
    const size = Math.min(SIZES.caption, fitted(text, width * 0.82));
    return svg("text", { class: "caption", y: (line ? 1 : -1) * (height / 2 - 15), "font-size": size }, text);
  });
}

function fitted(label, room, letterWidth = LETTER_WIDTH.plain) {
  return room / (letterWidth * label.length);
}
