/** Joins the game to the page. */

import { Api, RequestFailed } from "./api.js";
import { counters, staked } from "./game/counters.js";
import { BankTooSmall, IllegalMove, UnreadableGame } from "./game/errors.js";
import { Game } from "./game/game.js";
import { Shelf } from "./game/shelf.js";
import { announce } from "./views/announcer.js";
import { renderBetLists } from "./views/bet-lists.js";
import { askForKey, dismissForm } from "./views/dialogs.js";
import { Dock } from "./views/dock.js";
import { byId, onPress, setAvailable } from "./views/dom.js";
import { Entrance } from "./views/entrance.js";
import { Fairness } from "./views/fairness.js";
import { Felt } from "./views/felt.js";
import { Inspector } from "./views/inspector.js";
import { hint, notify, showWait, warn } from "./views/notice.js";
import { askForPlayers } from "./views/players-dialog.js";
import { ignoreStrayPresses } from "./views/presses.js";
import { renderPrisoners } from "./views/prisoners.js";
import { Racetrack } from "./views/racetrack.js";
import { askForRules } from "./views/rules-dialog.js";
import { Seats } from "./views/seats.js";
import { Staging } from "./views/staging.js";
import { renderTerms } from "./views/terms.js";
import { Wheel } from "./views/wheel.js";
import { advice, noBet, offer, placement } from "./views/words.js";

const shelf = new Shelf();
const inspector = new Inspector();
const api = new Api({ askForKey, onWait: showWait, onExchange: (exchange) => inspector.show(exchange) });
const game = new Game(api, shelf, render);

const entrance = new Entrance({ onRetry: open, onDiscard: () => shelf.clear() });
const felt = new Felt(game, { onAim: aim, onPlace: placeOnFelt, onUndo: () => takeBack(1) });
const racetrack = new Racetrack({ onAim: aimByName, onPlace: (position) => place({ position }) });
const wheel = new Wheel();
const seats = new Seats({ onChoose: render });
const dock = new Dock({ onUndo: () => takeBack(1), onClear: () => takeBack(Infinity), onSpin: spin });
const staging = new Staging();
const fairness = new Fairness(game);

onPress(byId("open-rules"), () => askForRules(game, advise));
onPress(byId("open-players"), () => askForPlayers(game, advise));
onPress(byId("new-game"), () => askForPlayers(game, advise));
onPress(byId("refill"), () => refill(game.state.ledger.share));
ignoreStrayPresses();
shelf.watch(catchUp);
open();

async function open() {
  try {
    await game.open();
    entrance.admit();
    advise();
  } catch (error) {
    entrance.refuse(error);
  }
}

/** A form that is open shows the game as it was, so saving it would undo the other tab's move. */
async function catchUp() {
  const wasDismissed = dismissForm();
  await open();
  if (wasDismissed) warn("The game moved on in another tab, so the form was closed.");
}

function render() {
  const { table } = game.state;
  renderTerms(table);
  wheel.render(game);
  felt.render();
  racetrack.render(game);
  seats.render(game);
  dock.render(game, seats.chosen);
  staging.render(table);
  fairness.render();
  announce(game);
  renderPrisoners(game, surrender);
  renderBetLists(game.state);
  byId("unsaved").hidden = !shelf.isRefusing;
  for (const id of ["open-rules", "open-players"]) setAvailable(byId(id), game.mayLeave);
}

function advise() {
  notify(advice(game));
}

function aim({ spot, cells }) {
  const { table } = game.state;
  if (game.phase === "open") hint(spot ? offer(table, spot.position, dock.chip) : noBet(table, cells));
}

function aimByName(position) {
  felt.preview(position);
  if (position && game.phase === "open") hint(offer(game.state.table, position, dock.chip));
}

function placeOnFelt({ spot, point, cells }) {
  if (spot) place({ position: spot.position, point });
  else warn(noBet(game.state.table, cells));
}

function place(target) {
  const [player, chip] = [seats.chosen, dock.chip];
  attempt(async () => {
    const bet = await game.place(player, target, chip);
    notify(placement(game.state, bet));
  });
}

function takeBack(count) {
  const { id, name } = game.state.ledger.seat(seats.chosen);
  attempt(async () => {
    const bets = await game.takeBack(id, count);
    notify(`${name} ${bets.length ? `takes back ${counters(staked(bets))}` : "has no chip to take back"}.`);
  });
}

function surrender({ player, position }) {
  attempt(async () => {
    await game.surrender(player, position);
    advise();
  });
}

function refill(amount) {
  attempt(async () => {
    await game.refillBank(amount);
    notify(`The bank now holds ${counters(game.state.ledger.bank)}.`);
  });
}

function spin() {
  attempt(async () => {
    await game.spin(staging.choices, (draw) => {
      staging.reset();
      advise();
      return wheel.spinTo(draw);
    });
    advise();
  });
}

/** Plays a move. If it fails, says why, and offers the way on where there is one. */
async function attempt(move) {
  try {
    await move();
  } catch (error) {
    if (error instanceof UnreadableGame) entrance.refuse(error);
    else if (error instanceof RequestFailed) warn(error.message, "Try again", () => attempt(move));
    else if (error instanceof BankTooSmall) offerRefill(error);
    else if (error instanceof IllegalMove) warn(error.message);
    else throw error;
  }
}

function offerRefill({ message, shortfall }) {
  const { share } = game.state.ledger;
  const amount = share * Math.ceil(shortfall / share);
  warn(message, `Add ${counters(amount)} to the bank`, () => refill(amount));
}
