/**
 * Repeats a seeded draw with no server, so that a player can check it once the server seed is revealed.
 * It needs only Web Crypto, which a browser gives to pages on HTTPS or localhost.
 */

import type { DescribeTableResponse, DrawSpinResponse, Seeds } from "./schema.js";

/** The part of a table's description that decides its draws. */
export type DrawnTable = Pick<DescribeTableResponse, "wheel" | "boost_plan" | "balls">;

/** A draw, with the commitment to its server seed. */
export type SeededDraw = Required<Pick<DrawSpinResponse, "spin" | "boosts" | "commitment">>;

/** A draw as a player was told it: the commitment before play, and the spin and any boosts after it. */
export type ClaimedDraw = Pick<DrawSpinResponse, "spin"> & Partial<SeededDraw>;

export interface DrawVerdict {
  valid: boolean;
  /** The parts of the claim that the seeds do not give. */
  differences: (keyof SeededDraw)[];
  /** The draw that the seeds give. */
  drawn: SeededDraw;
}

type Words = AsyncGenerator<bigint, never>;

const WORD = 2n ** 32n;

/** The lower-case hex SHA-256 of a server seed, which the house publishes before play. */
export async function commitmentTo(serverSeed: string): Promise<string> {
  checkServerSeed(serverSeed);
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", utf8(serverSeed)));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** The draw that `drawSpin` gives for these seeds. Seeds that it would refuse are a `TypeError`. */
export async function drawFromSeeds(table: DrawnTable, seeds: Seeds): Promise<SeededDraw> {
  const { wheel, boost_plan, balls } = table;
  checkSeeds(seeds);
  const words = seededWords(seeds);
  // A pocket is listed once for each of its segments, so an equal choice among these is one by weight.
  const segments = wheel.map(({ pocket }) => pocket).sort(inPocketOrder);
  const landed: string[] = [];
  while (landed.length < (balls ?? 1)) landed.push(await take([...segments], words));
  const boosts: Record<string, string> = {};
  if (boost_plan) {
    const pockets = [...new Set(segments)];
    for (let { count } = await byWeight(boost_plan.counts, words); count > 0; count--) {
      const pocket = await take(pockets, words);
      boosts[pocket] = (await byWeight(boost_plan.odds, words)).odds;
    }
  }
  return { spin: landed.join("+"), boosts, commitment: await commitmentTo(seeds.server_seed) };
}

/** Compares a claim with the seeds. Two balls may be in either order. A claim needs its commitment. */
export async function verifyDraw(table: DrawnTable, seeds: Seeds, claim: ClaimedDraw): Promise<DrawVerdict> {
  const drawn = await drawFromSeeds(table, seeds);
  const listed = (boosts: object) => JSON.stringify(Object.entries(boosts).sort());
  const differences: DrawVerdict["differences"] = [];
  if (claim.commitment?.toLowerCase() !== drawn.commitment) differences.push("commitment");
  const reversed = drawn.spin.split("+").reverse().join("+");
  if (claim.spin !== drawn.spin && claim.spin !== reversed) differences.push("spin");
  if (listed(claim.boosts ?? {}) !== listed(drawn.boosts)) differences.push("boosts");
  return { valid: differences.length === 0, differences, drawn };
}

async function* seededWords({ server_seed, client_seed, nonce }: Seeds): Words {
  const hmac = { name: "HMAC", hash: "SHA-256" };
  const key = await crypto.subtle.importKey("raw", utf8(server_seed), hmac, false, ["sign"]);
  for (let block = 0; ; block++) {
    const text = [client_seed ?? "", nonce, block].join(":");
    const bytes = new DataView(await crypto.subtle.sign("HMAC", key, utf8(text)));
    for (let at = 0; at < bytes.byteLength; at += 4) yield BigInt(bytes.getUint32(at));
  }
}

async function below(bound: number, words: Words): Promise<number> {
  for (;;) {
    // A word times a sum of weights can pass 2^53.
    const product = (await words.next()).value * BigInt(bound);
    if (product % WORD >= WORD % BigInt(bound)) return Number(product / WORD);
  }
}

/** Chooses one of `pockets`, and removes it. */
async function take(pockets: string[], words: Words): Promise<string> {
  const [pocket] = pockets.length > 0 ? pockets.splice(await below(pockets.length, words), 1) : [];
  if (pocket === undefined) throw new TypeError("The table's wheel has too few pockets.");
  return pocket;
}

async function byWeight<Entry extends { weight: number }>(entries: Entry[], words: Words): Promise<Entry> {
  const total = entries.reduce((sum, { weight }) => sum + weight, 0);
  let rest = total > 0 ? await below(total, words) : 0;
  for (const entry of entries) {
    rest -= entry.weight;
    if (rest < 0) return entry;
  }
  throw new TypeError("The table's boost plan has no weights.");
}

/** By number and then by length, so 0, 00, 1, with lettered pockets last, in byte order. */
function inPocketOrder(one: string, other: string): number {
  const [oneIsNumber, otherIsNumber] = [one, other].map((label) => /^\d+$/.test(label));
  if (oneIsNumber && otherIsNumber) return Number(one) - Number(other) || one.length - other.length;
  if (oneIsNumber || otherIsNumber) return oneIsNumber ? -1 : 1;
  return Number(one > other) - Number(one < other);
}

function checkSeeds({ server_seed, client_seed, nonce }: Seeds): void {
  checkServerSeed(server_seed);
  if (!/^\P{Surrogate}{0,128}$/u.test(client_seed ?? "")) {
    throw new TypeError("A client seed is at most 128 Unicode characters.");
  }
  if (!Number.isSafeInteger(nonce) || nonce < 0) {
    throw new TypeError("A nonce is a whole number from 0 to 2^53 - 1.");
  }
}

function checkServerSeed(serverSeed: string): void {
  if (!/^[!-~]{32,64}$/.test(serverSeed)) {
    throw new TypeError("A server seed is 32 to 64 visible ASCII characters.");
  }
}

function utf8(text: string): Uint8Array<ArrayBuffer> {
  return new TextEncoder().encode(text);
}
