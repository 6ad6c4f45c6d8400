/** The form that chooses the rules and the prices. */

import { sentences } from "../game/names.js";
import { openForm } from "./dialogs.js";
import { byId } from "./dom.js";
import { sharingNote } from "./words.js";

export function askForRules(game, onDone) {
  const { table, ledger } = game.state;
  const { rule_sets, payout_tables } = table.catalog;
  const [dialog, ruleSet, payoutTable] = ["rules-dialog", "rule-set", "payout-table"].map(byId);
  const names = () => ({ rule_set: ruleSet.value, payout_table: payoutTable.value });
  const describe = () => {
    byId("rule-set-note").textContent = rule_sets[ruleSet.selectedIndex].description;
    byId("payout-table-note").textContent = priceNote(payout_tables[payoutTable.selectedIndex]);
    dialog.querySelector(".leaving").hidden = ledger.lying.length === 0 || table.hasNames(names());
  };

  offer(ruleSet, rule_sets, table.rule_set);
  offer(payoutTable, payout_tables, table.payout_table);
  describe();
  payoutTable.onchange = describe;
  ruleSet.onchange = () => {
    const isPresent = ruleSet.value === table.rule_set;
    payoutTable.value = (isPresent ? table : rule_sets[ruleSet.selectedIndex]).payout_table;
    describe();
  };
  openForm(dialog, (signal) => game.changeTable(names(), signal), onDone);
}

/** The description of a payout table with boosts is written for programmers, so a player gets the facts instead. */
function priceNote({ description, payouts, max_boost, boosted_kinds = [] }) {
  if (!max_boost) return description;
  return sentences(
    payouts.straight && `A single number pays ${payouts.straight}.`,
    `A spin may boost some numbers, which then pay more: up to ${max_boost}.`,
    sharingNote(boosted_kinds),
  );
}

function offer(select, entries, current) {
  select.replaceChildren(...entries.map(({ name }) => new Option(name, name, false, name === current)));
}
