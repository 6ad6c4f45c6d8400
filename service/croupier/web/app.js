/** Joins the game to the page. */

import { Api, RequestFailed } from "./api.js";
import { Choice } from "./game/choice.js";
import { counters, staked } from "./game/counters.js";
import { BankTooSmall, IllegalMove, Overtaken, UnreadableGame } from "./game/errors.js";
import { Game } from "./game/game.js";
import { positionName, sentences } from "./game/names.js";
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
import { askToRestart } from "./views/new-game-dialog.js";
import { hint, holdNotice, notify, showWait, warn } from "./views/notice.js";
import { askForPlayers } from "./views/players-dialog.js";
import { ignoreStrayPresses } from "./views/presses.js";
import { Racetrack } from "./views/racetrack.js";
import { askForRules } from "./views/rules-dialog.js";
import { showScrollCues } from "./views/scroll-cues.js";
import { Seats } from "./views/seats.js";
import { Staging } from "./views/staging.js";
import { askToSurrender } from "./views/surrender-dialog.js";
import { renderTerms } from "./views/terms.js";
import { Wheel } from "./views/wheel.js";
import { advice, noBet, offer, placement } from "./views/words.js";

const shelf = new Shelf();
const inspector = new Inspector();
const api = new Api({ askForKey, onWait: showWait, onExchange: (exchange) => inspector.show(exchange) });
const game = new Game(api, shelf, render);
const choice = new Choice();

const entrance = new Entrance({ onRetry: open, onDiscard: () => shelf.clear() });
const felt = new Felt(game, choice, {
  onAim: aim,
  onPlace: placeOnFelt,
  onUndo: () => takeBack(1),
  onNoAim: () => notify("Aim with the arrow keys, and then press Enter."),
});
const racetrack = new Racetrack({ onAim: aimByName, onPlace: (position) => place({ position }) });
const wheel = new Wheel();
const seats = new Seats({ onChoose: choose });
const dock = new Dock({
  onChoose: choose,
  onUndo: () => takeBack(1),
  onClear: () => takeBack(Infinity),
  onSurrender: () => askToSurrender(game, advise),
  onSpin: spin,
});
const staging = new Staging();
const fairness = new Fairness(game);

onPress(byId("open-rules"), () => askForRules(game, api, advise));
onPress(byId("open-players"), () => askForPlayers(game, advise));
ignoreStrayPresses();
showScrollCues();
shelf.watch(catchUp);
open();

async function open() {
  try {
    const hasLostMove = await game.open();
    entrance.admit();
    render();
    if (hasLostMove) warnOfOtherTab(new Overtaken().message);
    else advise();
  } catch (error) {
    entrance.refuse(error);
  }
}

/** A form that is open shows the game as it was, so saving it would undo the other tab's move. */
async function catchUp() {
  const wasDismissed = dismissForm();
  await open();
  if (wasDismissed) warnOfOtherTab("The game moved on in another tab, so the form was closed.");
}

function warnOfOtherTab(text) {
  warn(sentences(text, ...choice.takeNews()));
  holdNotice();
}

function render() {
  const { table } = game.state;
  choice.fit(game.state);
  renderTerms(table);
  wheel.render(game);
  racetrack.render(game);
  seats.render(game, choice.player);
  dock.render(game, choice);
  staging.render(table);
  fairness.render();
  announce(game, choice.player);
  renderBetLists(game.state);
  byId("unsaved").hidden = !shelf.isRefusing;
  for (const id of ["open-rules", "open-players"]) setAvailable(byId(id), game.mayLeave);
  // The felt comes last, since it fills the room that the others leave.
  felt.render();
}

/** Gives any `news` of a move, and else says what to do next. */
function advise(news) {
  const remedies = {
    bank: { label: "Refill the bank", action: () => refill(game.state.ledger.share) },
    players: { label: "New game", action: () => askToRestart(game, game.state.ledger.seats, advise) },
  };
  const changes = sentences(news, ...choice.takeNews());
  notify(sentences(changes, (!news || game.ruined) && advice(game, choice.player)), remedies[game.ruined]);
  if (changes) holdNotice();
}

function choose(change) {
  const wasOut = game.isOut(game.state.ledger.seat(choice.player));
  choice.choose(change);
  render();
  if (wasOut || game.isOut(game.state.ledger.seat(choice.player))) advise();
}

function aim({ spot, cells }) {
  const { table } = game.state;
  if (game.phase === "open") hint(spot ? offer(game.state, spot.position, choice.chip) : noBet(table, cells));
}

function aimByName(position) {
  felt.preview(position);
  if (position && game.phase === "open") hint(offer(game.state, position, choice.chip));
}

function placeOnFelt({ spot, point, cells }) {
  if (spot) place({ position: spot.position, point });
  else warn(noBet(game.state.table, cells));
}

function place(target) {
  const { player, chip } = choice;
  const failure = `The chip is not on ${positionName(game.state.table, target.position)}.`;
  attempt(async () => {
    const bet = await game.place(player, target, chip);
    if (bet) notify(placement(game.state, bet));
  }, failure);
}

function takeBack(count) {
  const { id, name } = game.state.ledger.seat(choice.player);
  attempt(async () => {
    const bets = await game.takeBack(id, count);
    notify(`${name} ${bets.length ? `takes back ${counters(staked(bets))}` : "has no chip to take back"}.`);
  });
}

function refill(amount) {
  attempt(async () => {
    await game.refillBank(amount);
    notify(`The bank now holds ${counters(game.state.ledger.bank)}.`);
  });
}

function spin() {
  // Staging a result scrolls the wheel out of sight.
  byId("table").scrollIntoView({ block: "nearest" });
  attempt(async () => {
    await game.spin(staging.choices, (draw) => {
      staging.reset();
      advise();
      return wheel.spinTo(draw);
    });
    advise();
  });
}

/** Plays a move. If it fails, says why, and offers the way on. `failure` says what a retry would make good. */
async function attempt(move, failure) {
  try {
    await move();
  } catch (error) {
    const retry = { label: "Try again", action: () => attempt(move, failure) };
    if (error instanceof UnreadableGame) entrance.refuse(error);
    else if (error instanceof RequestFailed) warn(sentences(error.message, failure), retry);
    else if (error instanceof BankTooSmall) offerRefill(error);
    else if (error instanceof IllegalMove) warn(sentences(error.message, ...choice.takeNews()));
    else throw error;
  }
}

function offerRefill({ message, shortfall }) {
  const { share } = game.state.ledger;
  const amount = share * Math.ceil(shortfall / share);
  warn(message, { label: `Add ${counters(amount)} to the bank`, action: () => refill(amount) });
}
