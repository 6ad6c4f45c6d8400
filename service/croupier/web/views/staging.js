/** A way to stage a rare spin. */

import { stagedOdds } from "../game/boosts.js";
import { NO_SPIN, spinName } from "../game/names.js";
import { byId } from "./dom.js";

const BALL_FIELDS = ["forced", "forced-second"];
const CHANCE = "Left to chance";

export class Staging {
  #table;

  /** What is staged for the next spin: a pocket for each ball, and one to boost. An empty string means nothing. */
  get choices() {
    const pockets = BALL_FIELDS.slice(0, this.#table.balls).map((id) => byId(id).value);
    return { pockets, boosted: byId("boosted").value };
  }

  reset() {
    for (const id of [...BALL_FIELDS, "boosted"]) byId(id).value = "";
  }

  render(table) {
    if (table === this.#table) return;
    this.#table = table;
    const pockets = table.labels.sort(
      (a, b) => a.localeCompare(b, "en", { numeric: true }) || a.length - b.length,
    );
    const offer = (id, spins) =>
      byId(id).replaceChildren(
        new Option(CHANCE, ""),
        ...spins.map((spin) => new Option(spinName(table, spin), spin)),
      );
    offer("forced", [NO_SPIN, ...pockets]);
    offer("forced-second", pockets);
    byId("forced-label").textContent = table.balls === 2 ? "First ball" : "Result";
    byId("second-field").hidden = table.balls === 1;

    const odds = stagedOdds(table);
    const boostable = odds ? pockets : [];
    byId("boost-field").hidden = boostable.length === 0;
    byId("boosted").replaceChildren(
      new Option(table.boost_plan ? CHANCE : "None", ""),
      ...boostable.map((pocket) => new Option(`${pocket} at ${odds}`, pocket)),
    );
  }
}
