/** The table's name, prices and limits. */

import { limitList } from "../game/limits.js";
import { capitalised, positionName, sentences } from "../game/names.js";
import { chance } from "../game/odds.js";
import { byId, html } from "./dom.js";
import { price, sharingNote } from "./words.js";

export function renderTerms(table) {
  const description = table.catalog.rule_sets.find(({ name }) => name === table.rule_set)?.description ?? "";
  const title = [...new Set([table.rule_set, table.payout_table])].join(" · ");
  // On a phone, a long name may break after a dot.
  const pieces = title.split(/(?<=\.)/).flatMap((piece) => [piece, html("wbr", {})]);
  byId("table-description").replaceChildren(html("strong", {}, ...pieces), html("span", {}, description));

  const priceName = ({ position, kind }) =>
    Object.hasOwn(table.position_payouts, position) || kind === "special" || table.isMoneyWheel
      ? positionName(table, position)
      : capitalised(kind);
  const terms = (spot) =>
    table.isMoneyWheel ? `${price(spot)}, chance ${chance(table, spot)}` : price(spot);
  const prices = new Map(table.spots.map((spot) => [priceName(spot), terms(spot)]));
  byId("prices").classList.toggle("wordy", table.isMoneyWheel || table.balls === 2);
  byId("boost-note").textContent = table.max_boost ? boostNote(table) : "";
  byId("prices").replaceChildren(...[...prices].map(term));
  byId("limits").replaceChildren(...limitList(table).map(term));
}

function boostNote({ max_boost, boost_plan, boosted_kinds }) {
  const range = (entries, name) => [...new Set([entries[0][name], entries.at(-1)[name]])].join(" to ");
  const boosts = boost_plan
    ? `Each spin boosts ${range(boost_plan.counts, "count")} of the numbers. A chip on one alone then pays ${range(boost_plan.odds, "odds")}.`
    : `A number is boosted only if you stage it. A chip on it alone then pays ${max_boost}.`;
  return sentences(boosts, sharingNote(boosted_kinds));
}

function term([label, value]) {
  return html("div", {}, html("dt", {}, label), html("dd", {}, value));
}
