/** A way to stage a rare spin. */

import { NO_SPIN, spinName } from "../game/names.js";
import { byId } from "./dom.js";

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
    const pockets = table.wheel.map(({ pocket }) => pocket);
    pockets.sort((a, b) => a.localeCompare(b, "en", { numeric: true }) || a.length - b.length);
    byId("forced").replaceChildren(
      new Option("Left to chance", ""),
      ...[NO_SPIN, ...pockets].map((spin) => new Option(spinName(table, spin), spin)),
    );

    const boostable = table.max_boost ? pockets : [];
    byId("boost-field").hidden = boostable.length === 0;
    byId("boosted").replaceChildren(
      new Option(table.boost_plan ? "Left to chance" : "None", ""),
      ...boostable.map((pocket) => new Option(`${pocket} at ${table.max_boost}`, pocket)),
    );
  }
}
