/** Runs the checkout's own `croupier serve` on free loopback ports. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const CROUPIER = fileURLToPath(new URL("../../../.venv/bin/croupier", import.meta.url));

export interface Server {
  url: string;
  stop: () => Promise<void>;
}

export async function startServer(...flags: string[]): Promise<Server> {
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !name.startsWith("CROUPIER_")),
  );
  const child = spawn(CROUPIER, ["serve", "--http-port=0", "--grpc-port=0", ...flags], {
    env: { ...env, CROUPIER_SHUTDOWN_GRACE: "2" },
  });
  const ended = once(child, "close");
  const log: string[] = [];

  const url = await new Promise<string>((resolve, reject) => {
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input }).on("line", (line) => {
        log.push(line);
        if (line.includes('"serving"')) resolve((JSON.parse(line) as { http: string }).http);
      });
    }
    ended.then(
      () => {
        reject(new Error(`The server stopped before it served:\n${log.join("\n")}`));
      },
      (cause: unknown) => {
        reject(
          new Error("The server is not installed. Run `make test` at the top of the checkout.", { cause }),
        );
      },
    );
  });

  return {
    url,
    stop: async () => {
      child.kill();
      await ended;
    },
  };
}
