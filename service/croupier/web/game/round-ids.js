/** The ids by which a server's round log joins a draw to its settlement, and tells a retry from a new round. */

import { hex, randomHex } from "./hex.js";

const BYTES = 16;

export function newRoundId() {
  return randomHex(BYTES);
}

/** The same seeds give the same draw, so they give the same id, whichever tab sends them and however often. */
export async function seededRoundId({ server_seed, client_seed, nonce }) {
  const text = new TextEncoder().encode(JSON.stringify([server_seed, client_seed, nonce]));
  return hex(new Uint8Array(await crypto.subtle.digest("SHA-256", text), 0, BYTES));
}
