// A baseline that only looks up spots and pays them: no rules, limits or metrics.
// It reads its table as JSON, and prints the port that it listens on.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const table = await json(process.stdin);
const spots = new Map(table.spots.map((spot) => [spot.position, { ...spot, pockets: new Set(spot.pockets) }]));

function settle({ round_id, spin, bets }) {
  const players = new Map();
  const totals = { stake: 0, carried_in: 0, payout: 0, held: 0 };
  const results = bets.map(({ id, player, position, stake }) => {
    const { kind, pockets, pays, winnings } = spots.get(position);
    const won = pockets.has(spin);
    const payout = won ? stake * (1 + winnings) : 0;
    let sums = players.get(player);
    if (!sums) {
      sums = { player, stake: 0, carried_in: 0, payout: 0, held: 0 };
      players.set(player, sums);
    }
    sums.stake += stake;
    sums.payout += payout;
    totals.stake += stake;
    totals.payout += payout;
    return won
      ? { id, player, position, kind, stake, outcome: "won", payout, held: 0, pays }
      : { id, player, position, kind, stake, outcome: "lost", payout, held: 0 };
  });
  return {
    round_id,
    rule_set: table.rule_set,
    payout_table: table.payout_table,
    rules_digest: table.rules_digest,
    spin,
    color: table.colors[spin],
    results,
    carried_results: [],
    players: [...players.values()],
    totals,
    carried: [],
  };
}

const server = createServer((request, response) => {
  const chunks = [];
  request.on("data", (chunk) => chunks.push(chunk));
  request.on("end", () => {
    const body = JSON.stringify(settle(JSON.parse(Buffer.concat(chunks).toString())));
    response.writeHead(200, { "content-type": "application/json", "content-length": Buffer.byteLength(body) });
    response.end(body);
  });
});
server.listen(0, "127.0.0.1", () => console.log(server.address().port));
