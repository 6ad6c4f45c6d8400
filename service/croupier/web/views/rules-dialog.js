/** The form that chooses the rules and the prices. */

import { openForm } from "./dialogs.js";
import { byId } from "./dom.js";

export function askForRules(game, onDone) {
  const { table, ledger } = game.state;
  const { rule_sets, payout_tables } = table.catalog;
  const [dialog, ruleSet, payoutTable] = ["rules-dialog", "rule-set", "payout-table"].map(byId);
  const names = () => ({ rule_set: ruleSet.value, payout_table: payoutTable.value });
  const describe = () => {
    byId("rule-set-note").textContent = rule_sets[ruleSet.selectedIndex].description;
    byId("payout-table-note").textContent = payout_tables[payoutTable.selectedIndex].description;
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

function offer(select, entries, current) {
  select.replaceChildren(...entries.map(({ name }) => new Option(name, name, false, name === current)));
}
