/** Writes the generated files. With --check, fails if one is out of date. */

import { readFile, writeFile } from "node:fs/promises";

import openapiTS, { astToString, COMMENT_HEADER } from "openapi-typescript";
import { format } from "prettier";
import ts from "typescript";

import { startServer } from "./server.js";

const inPackage = (path: string) => new URL(`../${path}`, import.meta.url);

async function fetchOpenApi(): Promise<string> {
  const server = await startServer();
  return fetch(`${server.url}/openapi.json`)
    .then((response) => response.text())
    .finally(server.stop);
}

async function typesFrom(document: string): Promise<string> {
  const types = await openapiTS(document, { rootTypes: true, rootTypesNoSchemaPrefix: true });
  return COMMENT_HEADER + astToString(types);
}

/** The browser table has no build step, so it gets the verifier as plain JavaScript. */
async function plainVerifier(): Promise<string> {
  const { outputText } = ts.transpileModule(await readFile(inPackage("src/verifier.ts"), "utf8"), {
    compilerOptions: { target: ts.ScriptTarget.ES2022, module: ts.ModuleKind.ES2022 },
  });
  const header = "// Generated from clients/typescript/src/verifier.ts by `npm run generate`.\n\n";
  return format(header + outputText, { parser: "babel", printWidth: 110 });
}

/** npm needs the version written out in its own files, so it is copied there from the service. */
async function withVersionOf(document: string, path: string): Promise<string> {
  const { info } = JSON.parse(document) as { info: { version: string } };
  const text = await readFile(inPackage(path), "utf8");
  return text.replaceAll(/(?<="name": "croupier-client",\s+"version": ")[^"]+/g, info.version);
}

const document = await fetchOpenApi();
const generated = {
  "src/schema.ts": await typesFrom(document),
  "package.json": await withVersionOf(document, "package.json"),
  "package-lock.json": await withVersionOf(document, "package-lock.json"),
  "../../service/croupier/web/verifier.js": await plainVerifier(),
};

for (const [path, text] of Object.entries(generated)) {
  if (!process.argv.includes("--check")) {
    await writeFile(inPackage(path), text);
  } else if (text !== (await readFile(inPackage(path), "utf8"))) {
    console.error(`${path} is out of date. Run \`npm run generate\`.`);
    process.exitCode = 1;
  }
}
