/** The layout printed on the felt. */

import { chance } from "../game/odds.js";
import { svg } from "./dom.js";
import { painted } from "./paint.js";
import { frame } from "./projection.js";
import { drawTag } from "./tags.js";

// A letter is about this wide, for its height. A pocket's label is bold, and often in capitals.
const LETTER_WIDTH = { plain: 0.6, pocket: 0.75 };
const SIZES = { pocket: 44, outside: 34, caption: 14, boost: 22 };

export function drawCells(table, projection) {
  return table.cells.map((cell) => {
    const box = frame(projection, [cell]);
    const isPocket = table.pocket(cell.position);
    const face = svg(
      "g",
      { transform: `translate(${box.x + box.width / 2} ${box.y + box.height / 2})` },
      ...(cell.tint ? [plate(box)] : isPocket ? [oval(box)] : cell.color ? [diamond(box)] : []),
      isPocket ? pocketLabel(cell, box) : outsideLabel(cell, box),
      ...captions(table, cell, box, projection.leastFont),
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

/** A tag with its odds at the top of each boosted pocket, clear of the number and of a chip's amount. */
export function drawBoosts(table, projection, boosts) {
  const size = Math.max(SIZES.boost, projection.leastFont);
  const cells = table.cells.filter(({ position }) => Object.hasOwn(boosts, position));
  return cells.map((cell) => {
    const { x, y, width, height } = frame(projection, [cell]);
    const rise = Math.max(height / 2 - 0.55 * size, 0.4 * SIZES.pocket + 0.55 * size);
    return drawTag("boost", boosts[cell.position], size, { x: x + width / 2, y: y + height / 2 - rise });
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

/**
 * A money wheel's spots differ in price and chance, so each prints both, clear of the chips. Where the words would
 * be too small to read, only the figures are printed.
 */
function captions(table, { position, label }, { width, height }, leastFont) {
  const spot = table.spot(position);
  if (!table.isMoneyWheel || !spot) return [];
  const figures = [spot.pays, chance(table, spot)];
  const inWords = [`${label} pays ${figures[0]}`, `chance ${figures[1]}`];
  const room = width * 0.82;
  const texts = inWords.every((text) => fitted(text, room) >= leastFont) ? inWords : figures;
  return texts.map((text, line) => {
    const size = Math.max(leastFont, Math.min(SIZES.caption, fitted(text, room)));
    return svg("text", { class: "caption", y: (line ? 1 : -1) * (height / 2 - 15), "font-size": size }, text);
  });
}

function fitted(label, room, letterWidth = LETTER_WIDTH.plain) {
  return room / (letterWidth * label.length);
}
