// A baseline that only looks up spots and pays them: no rules, limits, checks or metrics.
// It reads its table as JSON, and prints the port that it listens on.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const table = await json(process.stdin);
const colors = new Map(table.wheel.map(({ pocket, color }) => [pocket, color]));
const names = JSON.stringify(table, ["rule_set", "payout_table", "rules_digest"]).slice(1, -1);

// The answer is joined from text that is made once, which is faster than JSON.stringify of new objects.
const spots = new Map(
  table.spots.map(({ position, kind, pockets, pays }) => [
    position,
    {
      pockets: new Set(pockets),
      returned: 1 + parseInt(pays),
      named: `,"position":"${position}","kind":"${kind}","stake":`,
      won: `,"outcome":"won","pays":"${pays}","held":0,"payout":`,
    },
  ]),
);
const LOST = ',"outcome":"lost","held":0,"payout":0}';
const NEEDS_ESCAPING = /["\\\x00-\x1f\ud800-\udfff]/;
const quoted = (text) => (NEEDS_ESCAPING.test(text) ? JSON.stringify(text) : `"${text}"`);
const amounts = ({ stake, payout }) => `"stake":${stake},"carried_in":0,"payout":${payout},"held":0`;

function settle({ round_id, spin, bets }) {
  const players = new Map();
  const totals = { stake: 0, payout: 0 };
  let results = "";
  for (const { id, player, position, stake } of bets) {
    const spot = spots.get(position);
    const payout = spot.pockets.has(spin) ? stake * spot.returned : 0;
    let sums = players.get(player);
    if (!sums) players.set(player, (sums = { named: `"player":${quoted(player)}`, stake: 0, payout: 0 }));
    sums.stake += stake;
    sums.payout += payout;
    totals.stake += stake;
    totals.payout += payout;
    results += `${results && ","}{"id":${quoted(id)},${sums.named}${spot.named}${stake}`;
    results += payout ? `${spot.won}${payout}}` : LOST;
  }
  const rows = Array.from(players.values(), (sums) => `{${sums.named},${amounts(sums)}}`);
  return (
    `{"round_id":${quoted(round_id)},${names},"spin":"${spin}","color":"${colors.get(spin)}",` +
    `"results":[${results}],"carried_results":[],"players":[${rows}],"totals":{${amounts(totals)}},"carried":[]}`
  );
}

const server = createServer((request, response) => {
  const chunks = [];
  request.on("data", (chunk) => chunks.push(chunk));
  request.on("end", () => {
    const answer = Buffer.from(settle(JSON.parse(Buffer.concat(chunks).toString())));
    response.writeHead(200, { "content-type": "application/json", "content-length": answer.length });
    response.end(answer);
  });
});
server.listen(0, "127.0.0.1", () => console.log(server.address().port));
