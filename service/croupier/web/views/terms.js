/** What this table is: its name, its prices and its limits. */

import { limitList } from "../game/limits.js";
import { capitalised, positionName } from "../game/names.js";
import { byId, html } from "./dom.js";

export function renderTerms(table) {
  const description = table.catalog.rule_sets.find(({ name }) => name === table.rule_set)?.description ?? "";
  const title = [...new Set([table.rule_set, table.payout_table])].join(" · ");
  byId("table-description").replaceChildren(html("strong", {}, title), html("span", {}, description));

  const priceName = ({ position, kind }) =>
    Object.hasOwn(table.position_payouts, position) || kind === "special"
      ? positionName(table, position)
      : capitalised(kind);
  const prices = new Map(table.spots.map((spot) => [priceName(spot), spot.pays]));
  if (table.max_boost) prices.set("Boosted, at most", table.max_boost);
  byId("prices").replaceChildren(...[...prices].map(term));
  byId("limits").replaceChildren(...limitList(table).map(term));
}

function term([label, value]) {
  return html("div", {}, html("dt", {}, label), html("dd", {}, value));
}
