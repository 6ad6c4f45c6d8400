import { chipSet } from "./chip-set.js";
import { counters } from "./counters.js";
import { storageKey } from "./shelf.js";

const KEY = storageKey("choice");
// Each tab keeps its own choice, and a new tab starts from the latest.
const STORES = ["sessionStorage", "localStorage"];

/** Who places the next chip, and which. Both outlast a reload, and neither changes without a word. */
export class Choice {
  player;
  chip;
  /** The chips on offer. */
  values = [];

  /** The table and the size of game for which `chip` was chosen. */
  #setting;
  #news = {};

  constructor() {
    ({ player: this.player, chip: this.chip, setting: this.#setting } = recall());
  }

  choose({ player = this.player, chip = this.chip }) {
    Object.assign(this, { player, chip });
    remember({ player, chip, setting: this.#setting });
  }

  /** Follows a player's leaving, and a change of table, where the old chip might be refused. */
  fit(state) {
    const { table, ledger } = state;
    const seat = ledger.seat(this.player) ?? ledger.seats[0];
    const { values, usual } = chipSet(state);
    const setting = `${table.rules_digest} ${ledger.share}`;
    const chip = setting === this.#setting && values.includes(this.chip) ? this.chip : usual;
    if (this.player && this.player !== seat.id) this.#news.player = `${seat.name} places the next chip.`;
    if (this.chip && this.chip !== chip) this.#news.chip = `The chip is now ${counters(chip)}.`;
    const isSame = seat.id === this.player && chip === this.chip && setting === this.#setting;
    this.values = values;
    this.#setting = setting;
    if (!isSame) this.choose({ player: seat.id, chip });
  }

  /** The sentences about what `fit` has changed. Each is given once. */
  takeNews() {
    const news = Object.values(this.#news);
    this.#news = {};
    return news;
  }
}

function recall() {
  try {
    return JSON.parse(STORES.map((store) => window[store].getItem(KEY)).find(Boolean) ?? "{}") ?? {};
  } catch {
    return {};
  }
}

function remember(choice) {
  try {
    for (const store of STORES) window[store].setItem(KEY, JSON.stringify(choice));
  } catch {
    // The page already says that this browser will not save the game.
  }
}
