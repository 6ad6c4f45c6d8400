/** The form that renames, adds and removes players, and leads on to a new game with them. */

import { counters, total } from "../game/counters.js";
import { refund, SEATS } from "../game/ledger.js";
import { openForm } from "./dialogs.js";
import { byId, html, onPress, setAvailable } from "./dom.js";
import { askToRestart } from "./new-game-dialog.js";
import { leavingNews } from "./outcomes.js";
import { seatChip, seatNumber } from "./seats.js";

const LONGEST_NAME = 24;

export function askForPlayers(game, onDone) {
  const { ledger } = game.state;
  const dialog = byId("players-dialog");
  const form = dialog.querySelector("form");
  byId("names").replaceChildren(...ledger.seats.map(nameRow));
  byId("seating-note").textContent = `A newcomer brings ${counters(ledger.share)}.`;
  byId("add-player").onclick = addPlayer;
  byId("new-game").onclick = () => {
    if (!form.reportValidity()) return;
    dialog.close();
    askToRestart(game, players(), onDone);
  };
  dialog.oninput = () => review(ledger);
  review(ledger);
  openForm(dialog, (signal) => game.reseat(players(), signal).then(leavingNews), onDone);
}

function players() {
  return [...byId("names").children].map((row) => ({
    id: row.className,
    name: row.querySelector("input").value.trim(),
    isNew: "isNew" in row.dataset,
  }));
}

function nameRow({ id, name }) {
  const seat = `seat ${seatNumber(id)}`;
  const input = html("input", { value: name, "aria-label": `Name at ${seat}` });
  const remove = html("button", { type: "button", "aria-label": `Remove ${seat}` }, "Remove");
  const row = html("li", { class: id }, seatChip(id), input, remove);
  onPress(remove, () => {
    row.remove();
    announceEdit();
    byId("names").focus();
  });
  return row;
}

function addPlayer() {
  const id = SEATS.find((seat) => !players().some((player) => player.id === seat));
  if (!id) return;
  const row = nameRow({ id, name: `Player ${seatNumber(id)}` });
  row.dataset.isNew = "";
  byId("names").append(row);
  announceEdit();
  row.querySelector("input").select();
}

/** Adding or removing a row is an edit of the form, as typing is. */
function announceEdit() {
  byId("players-dialog").dispatchEvent(new Event("input"));
}

function review(ledger) {
  const names = players().map(({ name }) => name);
  for (const [index, row] of [...byId("names").children].entries()) {
    row.querySelector("input").setCustomValidity(nameProblem(names[index], names.slice(0, index)));
    setAvailable(row.querySelector("button"), names.length > 1);
  }
  setAvailable(byId("add-player"), names.length < SEATS.length);
  byId("leavers").textContent = leavingNews(leavers(ledger));
}

function nameProblem(name, taken) {
  if (name === "" || taken.includes(name)) return "Give each player a name of their own.";
  if (/^(the\s+)?banker$/i.test(name)) return "That name is the banker's.";
  return [...name].length > LONGEST_NAME ? `A name has at most ${LONGEST_NAME} characters.` : "";
}

/** Whoever would leave if the form were saved, as `Game.reseat` would give them. */
function leavers({ seats, lying }) {
  const stays = (seat) => players().some(({ id, isNew }) => id === seat.id && !isNew);
  return seats
    .filter((seat) => !stays(seat))
    .map(({ id, name, balance }) => {
      const refunded = total(lying.filter(({ player }) => player === id).map(refund));
      return { name, balance: balance + refunded, refunded };
    });
}
