/** The form that chooses the rules and the prices. */

import { sentences } from "../game/names.js";
import { openForm, report } from "./dialogs.js";
import { byId } from "./dom.js";
import { sharingNote } from "./words.js";

/** Aborts the search for the payout tables that fit the rule set that was last chosen. */
let search;

export function askForRules(game, api, onDone) {
  const { table, ledger } = game.state;
  const { rule_sets, payout_tables } = table.catalog;
  const [dialog, ruleSet, payoutTable] = ["rules-dialog", "rule-set", "payout-table"].map(byId);
  const names = () => ({ rule_set: ruleSet.value, payout_table: payoutTable.value });
  const describe = () => {
    byId("rule-set-note").textContent = rule_sets[ruleSet.selectedIndex].description;
    byId("payout-table-note").textContent = priceNote(
      payout_tables.find(({ name }) => name === payoutTable.value),
    );
    dialog.querySelector(".leaving").hidden = ledger.lying.length === 0 || table.hasNames(names());
  };

  // One payout table is known to fit. The others are offered once the server has said that they do.
  const offerPayoutTables = async () => {
    const { payout_table } = ruleSet.value === table.rule_set ? table : rule_sets[ruleSet.selectedIndex];
    offer(payoutTable, [{ name: payout_table }], payout_table);
    describe();
    report(dialog, "");
    search?.abort();
    search = new AbortController();
    const { signal } = search;
    const fits = ({ name }) =>
      name === payout_table || api.takesTable({ ...names(), payout_table: name }, signal);
    try {
      const verdicts = await Promise.all(payout_tables.map(fits));
      if (!signal.aborted)
        offer(
          payoutTable,
          payout_tables.filter((_, index) => verdicts[index]),
          payout_table,
        );
    } catch (error) {
      if (!signal.aborted) report(dialog, `Other payout tables could not be listed. ${error.message}`);
    }
  };

  offer(ruleSet, rule_sets, table.rule_set);
  payoutTable.onchange = describe;
  ruleSet.onchange = offerPayoutTables;
  openForm(dialog, (signal) => game.changeTable(names(), signal), onDone);
  offerPayoutTables();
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
