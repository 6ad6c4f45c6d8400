/** The form that renames, adds and removes players, or starts a new game with them. */

import { COUNTER, counters } from "../game/counters.js";
import { equalShare, SEATS } from "../game/ledger.js";
import { openForm } from "./dialogs.js";
import { byId, html, onPress, setAvailable } from "./dom.js";
import { seatChip, seatNumber } from "./seats.js";

const LONGEST_NAME = 24;

export function askForPlayers(game, onDone) {
  const { seats, share } = game.state.ledger;
  const dialog = byId("players-dialog");
  byId("names").replaceChildren(...seats.map(nameRow));
  const box = byId("box");
  box.value = Math.min(Math.max((share / COUNTER) * (seats.length + 1), box.min), box.max);
  byId("seating-note").textContent =
    `A newcomer brings ${counters(share)}. A leaver's bets are called off, and their prisoners surrendered.`;
  byId("add-player").onclick = addPlayer;
  dialog.oninput = review;
  review();

  const move = (signal, button) =>
    button === byId("restart")
      ? game.restart(players(), box.valueAsNumber, signal)
      : game.reseat(players(), signal);
  openForm(dialog, move, onDone);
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
  const input = html("input", { value: name, maxlength: LONGEST_NAME, "aria-label": `Name at ${seat}` });
  const remove = html("button", { type: "button", "aria-label": `Remove ${seat}` }, "Remove");
  const row = html("li", { class: id }, seatChip(id), input, remove);
  onPress(remove, () => {
    row.remove();
    review();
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
  review();
  row.querySelector("input").select();
}

function review() {
  const names = players().map(({ name }) => name);
  for (const [index, row] of [...byId("names").children].entries()) {
    const isDistinct = names[index] !== "" && names.indexOf(names[index]) === index;
    row.querySelector("input").setCustomValidity(isDistinct ? "" : "Give each player a name of their own.");
    setAvailable(row.querySelector("button"), names.length > 1);
  }
  setAvailable(byId("add-player"), names.length < SEATS.length);
  byId("shares").textContent = byId("box").validity.valid
    ? shares(byId("box").valueAsNumber, names.length)
    : "";
}

function shares(box, count) {
  const share = equalShare(box, count);
  const spare = box * COUNTER - share * (count + 1);
  const dealt = `In a new game, each player and the banker get ${counters(share)}`;
  return spare > 0 ? `${dealt}, which leaves ${counters(spare)} in the box.` : `${dealt}.`;
}
