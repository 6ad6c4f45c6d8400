/** The package and its example, as a user gets them. */

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import { startServer } from "../scripts/server.js";

const PACKAGE = fileURLToPath(new URL("..", import.meta.url));
const TSC = join(PACKAGE, "node_modules/.bin/tsc");
const CONSUMER = `
import { Client, type Bet } from "croupier-client";

const bets: Bet[] = [{ position: "17", stake: 2 }];
const { totals } = await new Client(URL_OF_SERVER).settleSpin({ table: { rule_set: "american" }, round_id: "r", spin: "17", bets });
// @ts-expect-error Proves that the types arrived: an amount is a number.
totals.payout satisfies string;
console.log(String(totals.payout));
`;

const log = await mkdtemp(join(tmpdir(), "croupier-log-"));
const server = await startServer(`--round-log=${log}`);
after(async () => {
  await server.stop();
  await rm(log, { recursive: true });
});

async function run(cwd: string, command: string, ...parameters: string[]): Promise<string> {
  const { stdout } = await promisify(execFile)(command, parameters, { cwd });
  return stdout.trim();
}

test("the example imprisons red on 0 and frees it on the next red", async () => {
  const output = await run(PACKAGE, "npm", "run", "--silent", "example", "--", server.url);
  assert.deepEqual(output.split("\n"), [
    "10 on red is accepted: p1 has 90",
    "2 on 17-20 is accepted: p1 has 88",
    "2 on 3-4 is refused: NOT_ON_LAYOUT",
    "Spin 0: red is imprisoned and pays 0",
    "Spin 0: 17-20 is lost and pays 0",
    "p1 has 88, with 10 on the table",
    "Spin 32: red is released and pays 10",
    "p1 has 98, with 0 on the table",
  ]);
});

test("the README's first program prints what it says", async () => {
  const readme = await readFile(join(PACKAGE, "README.md"), "utf8");
  const program = /```ts\n([^`]+)```/.exec(readme)?.[1]?.replace("http://127.0.0.1:8080", server.url) ?? "";
  const source = program.replace("croupier-client", "./src/index.ts");
  assert.equal(
    await run(PACKAGE, process.execPath, "--import=tsx", "--input-type=module", "-e", source),
    "180",
  );
});

test("the packed client installs, type-checks and settles in another project", async (context) => {
  const project = await mkdtemp(join(tmpdir(), "croupier-client-"));
  context.after(() => rm(project, { recursive: true }));
  await run(PACKAGE, "npm", "pack", "--pack-destination", project);
  const tarballs = (await readdir(project)).map((name) => `./${name}`);

  await writeFile(join(project, "package.json"), '{"type": "module"}');
  await writeFile(join(project, "game.ts"), CONSUMER.replace("URL_OF_SERVER", JSON.stringify(server.url)));
  await run(project, "npm", "install", "--prefer-offline", "--no-audit", ...tarballs);
  await run(project, TSC, "--strict", "--module", "nodenext", "--target", "es2022", "game.ts");

  assert.equal(await run(project, process.execPath, "game.js"), "72");

  // Older tools ignore `exports`, and read `types` and `main`.
  const older = ["--noEmit", "--module", "es2022", "--moduleResolution", "node10"];
  await run(project, TSC, "--strict", ...older, "--target", "es2022", "game.ts");
  const main = await run(
    project,
    process.execPath,
    "-p",
    'require.resolve("./node_modules/croupier-client")',
  );
  assert.match(main, /dist\/index\.js$/);
});
