/** The banker's panel: the table's prices, and a way to stage a rare spin. */

import { NO_SPIN } from "../game/game.js";
import { byId, html } from "./dom.js";
import { capitalised, spinName } from "./words.js";

export class Staging {
  #table;

  /** What is staged for the next spin. An empty string means nothing. */
  get choices() {
    return { forced: byId("forced").value, boosted: byId("boosted").value };
  }

  reset() {
    byId("forced").value = "";
    byId("boosted").value = "";
  }

  render(table) {
    if (table === this.#table) return;
    this.#table = table;
    const pockets = table.wheel.map(({ pocket }) => pocket).sort((a, b) => a - b || a.length - b.length);
    byId("forced").replaceChildren(
      new Option("Left to chance", ""),
      ...[NO_SPIN, ...pockets].map((spin) => new Option(spinName(table, spin), spin)),
    );

    const boostable = table.max_boost ? pockets : [];
    byId("boost-field").hidden = boostable.length === 0;
    byId("boosted").replaceChildren(
      new Option("None", ""),
      ...boostable.map((pocket) => new Option(`${pocket} at ${table.max_boost}`, pocket)),
    );

    const prices = [...new Map(table.spots.map(({ kind, pays }) => [kind, pays]))];
    byId("prices").replaceChildren(
      ...prices.map(([kind, pays]) =>
        html("div", {}, html("dt", {}, capitalised(kind)), html("dd", {}, pays)),
      ),
    );
  }
}
