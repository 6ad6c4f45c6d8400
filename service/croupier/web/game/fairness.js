/**
 * Provably fair spins. The page plays the back end's part here, and so holds the server seed. A real back end
 * must keep that seed from its players until it reveals it.
 */

import { commitmentTo, verifyDraw } from "../verifier.js";
import { randomHex } from "./hex.js";

const SEEDS_KEPT = 5;
const LONGEST_CLIENT_SEED = 128;

/**
 * Reveals the seed in use, and commits to a new one for the state's table. `replaced` is a game that this one takes
 * the place of. Its seed is revealed too, and its proofs are kept.
 */
export async function renewSeed(state, replaced = { revealed: [] }) {
  const seeds = [replaced, state].flatMap(({ seed, revealed }) => [seed, ...revealed]);
  const used = seeds.filter((seed) => seed?.spins.length > 0);
  // Both games may hold one seed, and the later copy has more of its spins.
  const fullest = (copies) => copies.toSorted((a, b) => b.spins.length - a.spins.length)[0];
  const copies = Map.groupBy(used, ({ commitment }) => commitment);
  state.revealed = [...copies.values()].map(fullest).slice(0, SEEDS_KEPT);
  // Browsers withhold Web Crypto from a page that another machine serves over plain HTTP.
  state.seed = isSecureContext ? await newSeed(state.table) : null;
}

/** Why the server would refuse a client seed, if it would. */
export function clientSeedProblem(text) {
  const { length } = [...text];
  return length > LONGEST_CLIENT_SEED
    ? `A seed has at most ${LONGEST_CLIENT_SEED} characters, and this one has ${length}.`
    : undefined;
}

/** DrawSpin's `seeds` for the next spin. */
export function nextSeeds({ seed }) {
  if (!seed) return undefined;
  return { server_seed: seed.server_seed, client_seed: seed.client_seed, nonce: seed.spins.length };
}

export function recordDraw({ seed }, draw) {
  seed?.spins.push({ client_seed: seed.client_seed, nonce: seed.spins.length, ...draw });
}

/** Repeats each draw of a revealed seed, with no server, and resolves to whether each came out the same. */
export function checkSpins({ server_seed, commitment, wheel, balls, boost_plan, spins }) {
  const check = ({ client_seed, nonce, spin, boosts }) =>
    verifyDraw(
      { wheel, balls, boost_plan },
      { server_seed, client_seed, nonce },
      { spin, boosts, commitment },
    ).then(
      ({ valid }) => valid,
      () => false, // Seeds that no server would have taken.
    );
  return Promise.all(spins.map(check));
}

/** A seed keeps all that decides its draws, so that they can be checked after the table is gone. */
async function newSeed({ names, wheel, balls, boost_plan }) {
  const server_seed = randomHex(32);
  const commitment = await commitmentTo(server_seed);
  // A client seed proves nothing unless it is chosen after the commitment, so an old one is not kept.
  return {
    server_seed,
    commitment,
    client_seed: randomHex(6),
    ...names,
    wheel,
    balls,
    boost_plan,
    spins: [],
  };
}
