/** The form that asks before a game is ended, and saves it to a file or opens one. */

import { COUNTER, counters, figure, staked } from "../game/counters.js";
import { IllegalMove, UnreadableGame } from "../game/errors.js";
import { equalShare } from "../game/ledger.js";
import { listed } from "../game/names.js";
import { writeGame } from "../game/saved-game.js";
import { openForm } from "./dialogs.js";
import { byId, offerDownload } from "./dom.js";

/** `players` are those who would sit at the new game, each `{id, name}`. */
export function askToRestart(game, players, onDone) {
  const { seats, share, bank, lying } = game.state.ledger;
  const [dialog, box, file] = ["new-game-dialog", "box", "game-file"].map(byId);
  const holdings = [...seats.map((seat) => holding(seat, lying)), `the banker has ${figure(bank)}`];
  byId("standings").textContent = `This ends the present game, in which ${listed(holdings)}.`;
  offerDownload(byId("save-game"), writeGame(game.state));

  box.value = Math.min(Math.max((share / COUNTER) * (players.length + 1), box.min), box.max);
  file.value = "";
  const review = () => {
    const isFromFile = file.files.length > 0;
    box.disabled = isFromFile;
    byId("shares").textContent =
      !isFromFile && box.validity.valid ? shares(box.valueAsNumber, players.length) : "";
    byId("restart").textContent = isFromFile ? "Open the file" : "Start anew";
  };
  dialog.oninput = review;
  review();

  const move = async (signal) => {
    const [chosen] = file.files;
    if (chosen) await game.restore(await chosen.text(), signal).catch(explainUnreadable);
    else await game.restart(players, box.valueAsNumber, signal);
    return chosen ? "The saved game is open." : "A new game begins.";
  };
  openForm(dialog, move, onDone);
}

function holding({ id, name, balance }, lying) {
  const onFelt = staked(lying.filter(({ player }) => player === id));
  return `${name} has ${figure(balance)}${onFelt > 0 ? ` (plus ${figure(onFelt)} on the felt)` : ""}`;
}

function shares(box, count) {
  const share = equalShare(box, count);
  const spare = box * COUNTER - share * (count + 1);
  const dealt = `Each player and the banker get ${counters(share)}`;
  return spare > 0 ? `${dealt}, which leaves ${counters(spare)} in the box.` : `${dealt}.`;
}

function explainUnreadable(error) {
  throw error instanceof UnreadableGame
    ? new IllegalMove(`That file cannot be opened. ${error.message}`)
    : error;
}
