/** The forms that choose the rules, seat the players and ask for a key. */

import { COUNTER, counters } from "../game/counters.js";
import { equalShare } from "../game/ledger.js";
import { byId, html, onPress, setAvailable } from "./dom.js";

// There is a marker colour for each.
const MOST_PLAYERS = 6;
const LONGEST_NAME = 24;

/** Resolves to the key, or to null if the dialog is dismissed. */
export function askForKey({ wasRefused }) {
  const dialog = byId("key-dialog");
  dialog.returnValue = "";
  open(dialog, wasRefused ? "The server did not accept that key." : "");
  return new Promise((resolve) => {
    dialog.onclose = () => {
      resolve(dialog.returnValue === "use" ? byId("key").value.trim() : null);
      byId("key").value = "";
    };
  });
}

export function askForRules(game, catalog) {
  const [ruleSet, payoutTable] = [byId("rule-set"), byId("payout-table")];
  const chosen = (select, entries) => entries[select.selectedIndex];
  const describe = () => {
    byId("rule-set-note").textContent = chosen(ruleSet, catalog.rule_sets).description;
    byId("payout-table-note").textContent = chosen(payoutTable, catalog.payout_tables).description;
  };
  offer(ruleSet, catalog.rule_sets, game.table.rule_set);
  offer(payoutTable, catalog.payout_tables, game.table.payout_table);
  describe();
  payoutTable.onchange = describe;
  ruleSet.onchange = () => {
    payoutTable.value = chosen(ruleSet, catalog.rule_sets).payout_table;
    describe();
  };
  openToLeave(byId("rules-dialog"), game, () =>
    game.changeTable({ rule_set: ruleSet.value, payout_table: payoutTable.value }),
  );
}

export function askForPlayers(game) {
  const dialog = byId("players-dialog");
  byId("names").replaceChildren(...game.ledger.seats.map((seat) => nameRow(seat.name)));
  byId("box").value = game.ledger.box;
  byId("add-player").onclick = addPlayer;
  dialog.oninput = reviewSeating;
  reviewSeating();
  openToLeave(dialog, game, () => game.reseat(typedNames(), byId("box").valueAsNumber));
}

function open(dialog, problem = "") {
  dialog.querySelector(".problem").textContent = problem;
  dialog.querySelector(".cancel").onclick = () => dialog.close();
  dialog.showModal();
}

/** Opens a form whose `move` empties the felt. It stays open, with the reason, if the move fails. */
function openToLeave(dialog, game, move) {
  const submit = dialog.querySelector(".primary");
  dialog.querySelector(".leaving").hidden = game.ledger.lying.length === 0;
  dialog.onsubmit = async (event) => {
    event.preventDefault();
    if (submit.ariaDisabled === "true") return;
    setAvailable(submit, false);
    try {
      await move();
      dialog.close();
    } catch (error) {
      dialog.querySelector(".problem").textContent = error.message;
    } finally {
      setAvailable(submit, true);
    }
  };
  open(dialog);
}

function offer(select, entries, current) {
  select.replaceChildren(...entries.map(({ name }) => new Option(name, name)));
  select.value = current;
}

function typedNames() {
  return [...byId("names").querySelectorAll("input")].map((input) => input.value.trim());
}

function nameRow(name) {
  const input = html("input", { value: name, maxlength: LONGEST_NAME, autocomplete: "off" });
  const remove = html("button", { type: "button" }, "Remove");
  const row = html("li", {}, html("span", { class: "chip", "aria-hidden": true }), input, remove);
  onPress(remove, () => {
    row.remove();
    reviewSeating();
    byId("add-player").focus();
  });
  return row;
}

function addPlayer() {
  const names = typedNames();
  if (names.length === MOST_PLAYERS) return;
  let number = names.length + 1;
  while (names.includes(`Player ${number}`)) number += 1;
  const row = nameRow(`Player ${number}`);
  byId("names").append(row);
  reviewSeating();
  row.querySelector("input").select();
}

function reviewSeating() {
  const names = typedNames();
  for (const [index, row] of [...byId("names").children].entries()) {
    const [chip, input, remove] = row.children;
    const number = index + 1;
    row.className = `seat-${number}`;
    chip.textContent = number;
    input.ariaLabel = `Name at seat ${number}`;
    remove.ariaLabel = `Remove seat ${number}`;
    // The server tells players apart by name.
    const isDistinct = names[index] !== "" && names.indexOf(names[index]) === index;
    input.setCustomValidity(isDistinct ? "" : "Give each player a name of their own.");
    setAvailable(remove, names.length > 1);
  }
  setAvailable(byId("add-player"), names.length < MOST_PLAYERS);
  byId("shares").textContent = byId("box").validity.valid
    ? shares(byId("box").valueAsNumber, names.length)
    : "";
}

function shares(box, players) {
  const share = equalShare(box, players);
  const spare = box * COUNTER - share * (players + 1);
  const dealt = `Each player and the banker get ${counters(share)}`;
  return spare > 0 ? `${dealt}, which leaves ${counters(spare)} in the box.` : `${dealt}.`;
}
