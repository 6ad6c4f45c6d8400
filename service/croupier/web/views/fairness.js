/** The commitment, the player's seed, and the check of each spin whose server seed has been revealed. */

import { checkSpins } from "../game/fairness.js";
import { byId, copy, html, onPress, setAvailable, setText } from "./dom.js";
import { boostNews } from "./words.js";

const RENEWED = "There is a new commitment, and with it a new seed of yours.";

export class Fairness {
  #game;
  /** The commitment and the client seed that the form shows. */
  #shownSeeds;
  #shownReveals;

  constructor(game) {
    this.#game = game;
    byId("seed-form").addEventListener("submit", (event) => {
      event.preventDefault();
      const text = byId("client-seed").value.toWellFormed();
      this.#attempt(game.setClientSeed(text), text ? "Your seed is set." : "Your seed is now empty.");
    });
    byId("client-seed").addEventListener("input", ({ target }) => {
      const isInUse = target.value === game.state.seed.client_seed;
      setText(byId("seed-status"), isInUse ? "" : "Press Set to use this seed.");
    });
    onPress(byId("reveal"), () => {
      this.#attempt(game.revealSeed(), RENEWED);
    });
  }

  render() {
    const { state, phase } = this.#game;
    const { seed, revealed } = state;
    byId("insecure").hidden = Boolean(seed);
    byId("seeds").hidden = byId("pledge").hidden = !seed;
    if (!seed) return;

    setText(byId("commitment"), seed.commitment);
    setText(byId("short-commitment"), `${seed.commitment.slice(0, 8)}…`);
    setText(byId("nonce"), String(seed.spins.length));
    this.#showSeeds(seed);
    setAvailable(byId("reveal"), phase === "open" && seed.spins.length > 0);

    const reveals = revealed.map(({ commitment }) => commitment).join();
    if (reveals !== this.#shownReveals) byId("revealed").replaceChildren(...revealed.map(proof));
    this.#shownReveals = reveals;
  }

  /** The form is left alone until the seeds change, since the player may be typing. */
  #showSeeds({ commitment, client_seed }) {
    const shown = this.#shownSeeds;
    if (commitment === shown?.commitment && client_seed === shown.client_seed) return;
    byId("client-seed").value = client_seed;
    setText(byId("seed-status"), shown && commitment !== shown.commitment ? RENEWED : "");
    this.#shownSeeds = { commitment, client_seed };
  }

  async #attempt(move, success) {
    const message = await move.then(
      () => success,
      (error) => error.message,
    );
    setText(byId("seed-status"), message);
  }
}

function proof(seed, index) {
  const summary = html("summary", {}, "Checking…");
  const rows = html("tbody", {});
  checkSpins(seed).then((verdicts) => {
    const good = verdicts.filter(Boolean).length;
    summary.textContent = `${seed.rule_set}: ${good} of ${verdicts.length} verified`;
    summary.classList.toggle("problem", good < verdicts.length);
    rows.append(...seed.spins.map((spin, at) => row(spin, verdicts[at])));
  });
  const headings = ["Nonce", "Your seed", "Result", "Check"].map((text) => html("th", {}, text));
  // The first release did not keep the payout table's name. The copy has the boost plan itself.
  const prices = seed.payout_table ? html("code", {}, seed.payout_table) : "not recorded";
  const button = html("button", { "aria-live": "polite" }, "Copy the proof");
  const details = html(
    "details",
    index === 0 ? { open: "" } : {},
    summary,
    html("p", { class: "note" }, "Rule set ", html("code", {}, seed.rule_set), ", payout table ", prices),
    html("p", { class: "note" }, "Server seed ", html("code", {}, seed.server_seed)),
    html("p", { class: "note" }, "Commitment ", html("code", {}, seed.commitment)),
    html("table", {}, html("thead", {}, html("tr", {}, ...headings)), rows),
    button,
  );
  onPress(button, () => copy(button, JSON.stringify(seed), details));
  return details;
}

function row({ nonce, client_seed, spin, boosts }, isValid) {
  const result = [spin, boostNews({ boosts })].filter(Boolean).join(". ");
  const cells = [nonce, html("samp", {}, client_seed), result, isValid ? "✓ verified" : "✗ differs"];
  return html("tr", { class: isValid ? "" : "problem" }, ...cells.map((text) => html("td", {}, text)));
}
