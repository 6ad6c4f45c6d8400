/** The commitment, the player's seed, and the check of each spin whose server seed has been revealed. */

import { checkSpins } from "../game/fairness.js";
import { byId, html, onPress, setAvailable, setText } from "./dom.js";
import { boostNews } from "./words.js";

export class Fairness {
  #game;
  #shownClientSeed;
  #shownReveals;

  constructor(game) {
    this.#game = game;
    byId("seed-form").addEventListener("submit", (event) => {
      event.preventDefault();
      this.#attempt(game.setClientSeed(byId("client-seed").value.toWellFormed()), "Your seed is set.");
    });
    onPress(byId("reveal"), () => {
      this.#attempt(game.revealSeed(), "There is a new commitment, and with it a new seed of yours.");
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
    // Left alone otherwise, since the player may be typing.
    if (seed.client_seed !== this.#shownClientSeed) byId("client-seed").value = seed.client_seed;
    this.#shownClientSeed = seed.client_seed;
    setAvailable(byId("reveal"), phase === "open" && seed.spins.length > 0);

    const reveals = revealed.map(({ commitment }) => commitment).join();
    if (reveals !== this.#shownReveals) byId("revealed").replaceChildren(...revealed.map(proof));
    this.#shownReveals = reveals;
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
  return html(
    "details",
    index === 0 ? { open: "" } : {},
    summary,
    html("p", { class: "note" }, "Server seed ", html("code", {}, seed.server_seed)),
    html("p", { class: "note" }, "Commitment ", html("code", {}, seed.commitment)),
    html("table", {}, html("thead", {}, html("tr", {}, ...headings)), rows),
  );
}

function row({ nonce, client_seed, spin, boosts }, isValid) {
  const result = [spin, boostNews({ boosts })].filter(Boolean).join(". ");
  const cells = [nonce, client_seed, result, isValid ? "✓ verified" : "✗ differs"];
  return html("tr", { class: isValid ? "" : "problem" }, ...cells.map((text) => html("td", {}, text)));
}
