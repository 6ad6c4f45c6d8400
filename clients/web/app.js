/** Joins the game to the page. */

import { Api, RequestFailed } from "./api.js";
import { COUNTER, counters, staked } from "./game/counters.js";
import { Game, IllegalMove } from "./game/game.js";
import { announce, notify } from "./views/announcer.js";
import { renderBetLists } from "./views/bet-lists.js";
import { askForKey, askForPlayers, askForRules } from "./views/dialogs.js";
import { byId, html, onPress, setAvailable } from "./views/dom.js";
import { Felt } from "./views/felt.js";
import { Inspector } from "./views/inspector.js";
import { Seats } from "./views/seats.js";
import { Staging } from "./views/staging.js";
import { Wheel } from "./views/wheel.js";
import { lateWarning, placement, spotOffer } from "./views/words.js";

const FIRST_TABLE = { rule_set: "milton-bradley-1939" };
const FIRST_PLAYERS = ["Player 1", "Player 2", "Player 3"];
const FIRST_BOX = 4000;
const ADVICE = "Put a chip on a cell, a line or a corner.";
const SPIN_LABELS = { open: "Spin", spinning: "Spin", unpaid: "Pay the result", respin: "Spin again" };

const inspector = new Inspector();
const api = new Api({ askForKey, onExchange: (exchange) => inspector.show(exchange) });
const game = new Game(api, render);
const felt = new Felt(game, { onAim: preview, onPlace: place, onUndo: () => takeBack(1) });
const wheel = new Wheel();
const seats = new Seats();
const staging = new Staging();
let catalog;

onPress(byId("undo"), () => takeBack(1));
onPress(byId("clear"), () => takeBack(Infinity));
// With no animation, a spin can be over before the second half of a double click.
onPress(byId("spin"), (event) => event.detail < 2 && spin());
onPress(byId("open-rules"), () => askForRules(game, catalog));
onPress(byId("open-players"), () => askForPlayers(game));
onPress(byId("reopen"), openTable);
for (const id of ["rules-dialog", "players-dialog"]) byId(id).addEventListener("close", () => notify(ADVICE));
openTable();

async function openTable() {
  byId("closed").hidden = true;
  try {
    catalog = await api.listCatalog();
    await game.start(FIRST_TABLE, FIRST_PLAYERS, FIRST_BOX);
    byId("game").hidden = false;
    notify(ADVICE);
  } catch (error) {
    byId("closed").hidden = false;
    byId("closed-reason").textContent = `The table could not open. ${error.message}`;
  }
}

function render() {
  const { table, ledger, phase } = game;
  const { description } = catalog.rule_sets.find(({ name }) => name === table.rule_set);
  const title = [...new Set([table.rule_set, table.payout_table])].join(" · ");
  byId("table-description").replaceChildren(html("strong", {}, title), html("span", {}, description));

  felt.render();
  wheel.render(table);
  seats.render(ledger);
  staging.render(table);
  announce(game);
  renderBetLists(game, surrender);

  byId("spin").textContent = SPIN_LABELS[phase];
  setAvailable(byId("spin"), phase !== "spinning");
  for (const id of ["undo", "clear"]) setAvailable(byId(id), phase === "open" && ledger.bets.length > 0);
  for (const id of ["open-rules", "open-players"]) setAvailable(byId(id), game.mayLeave);
}

function preview({ spot }) {
  if (game.phase === "open") notify(spot ? spotOffer(game.table, spot) : "No bet is offered here.");
}

function place({ point }) {
  const stake = Number(byId("chips").querySelector(":checked").value) * COUNTER;
  return attempt(async () => {
    const bet = await game.place(seats.chosen, point, stake);
    notify(placement(game.table, bet));
  });
}

function takeBack(count) {
  return attempt(async () => {
    const bets = await game.takeBack(count);
    notify(bets.length ? `${counters(staked(bets))} taken back.` : "There is no chip to take back.");
  });
}

function surrender(id) {
  // The button that was pressed is about to go.
  felt.focus();
  return attempt(() => game.surrender(id));
}

function spin() {
  return attempt(async () => {
    await game.spin(staging.choices, (result) => {
      staging.reset();
      notify(lateWarning(game.table));
      return wheel.spinTo(result);
    });
    notify(game.phase === "open" ? ADVICE : `The banker must spin again. ${lateWarning(game.table)}`);
  });
}

async function attempt(move) {
  try {
    await move();
  } catch (error) {
    if (!(error instanceof IllegalMove || error instanceof RequestFailed)) throw error;
    notify(error.message, { isProblem: true });
  }
}
