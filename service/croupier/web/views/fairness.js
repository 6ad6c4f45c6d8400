/** The commitment, the player's seed, and the check of each spin whose server seed has been revealed. */

import { checkSpins, clientSeedProblem } from "../game/fairness.js";
import { byId, copy, html, onPress, setAvailable, setText } from "./dom.js";
import { boostNews } from "./words.js";

const RENEWED = "There is a new commitment, and with it a new seed of yours.";

export class Fairness {
  #game;
  /** The seeds, the phase and the latest move that the form was last drawn for. */
  #shown;
  #shownReveals;

  constructor(game) {
    this.#game = game;
    byId("seed-form").addEventListener("submit", (event) => {
      event.preventDefault();
      const text = byId("client-seed").value.toWellFormed();
      this.#attempt(game.setClientSeed(text), text ? "Your seed is set." : "Your seed is now empty.");
    });
    byId("client-seed").addEventListener("input", () => this.#say(""));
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
    this.#renderForm(state, phase);
    setAvailable(byId("reveal"), phase === "open" && seed.spins.length > 0);

    const reveals = revealed.map(({ commitment }) => commitment).join();
    if (reveals !== this.#shownReveals) byId("revealed").replaceChildren(...revealed.map(proof));
    this.#shownReveals = reveals;
  }

  /**
   * A message lasts until play moves on. The player may be typing, so the field is left alone until the seeds
   * change or a spin goes ahead without it.
   */
  #renderForm({ seed: { commitment, client_seed }, moves }, phase) {
    const before = this.#shown;
    this.#shown = { commitment, client_seed, phase, move: moves?.[0] };
    const changed = (name) => this.#shown[name] !== before?.[name];
    if (!Object.keys(this.#shown).some(changed)) return;
    if (changed("commitment") || changed("client_seed") || (changed("phase") && phase === "spinning")) {
      byId("client-seed").value = client_seed;
    }
    this.#say(before && changed("commitment") ? RENEWED : "");
  }

  /** With no `message`, it says whether the field holds a seed that is not in use. */
  #say(message) {
    const { value } = byId("client-seed");
    const isInUse = value === this.#game.state.seed.client_seed;
    const reminder = isInUse ? "" : (clientSeedProblem(value) ?? "Press Set to use this seed.");
    setText(byId("seed-status"), message || reminder);
  }

  async #attempt(move, success) {
    const message = await move.then(
      () => success,
      (error) => error.message,
    );
    this.#say(message);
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
