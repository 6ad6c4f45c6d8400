/** Writes the generated files. With --check, fails if one is out of date. */

import { readFile, writeFile } from "node:fs/promises";

import openapiTS, { astToString, COMMENT_HEADER } from "openapi-typescript";
import { format } from "prettier";
import ts from "typescript";

import { startServer } from "./server.js";

const inPackage = (path: string) => new URL(`../${path}`, import.meta.url);

async function typesFromOpenApi(): Promise<string> {
  const server = await startServer();
  const document = await fetch(`${server.url}/openapi.json`)
    .then((response) => response.text())
    .finally(server.stop);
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

const generated = { "src/schema.ts": await typesFromOpenApi(), "../web/verifier.js": await plainVerifier() };

for (const [path, text] of Object.entries(generated)) {
  if (!process.argv.includes("--check")) {
    await writeFile(inPackage(path), text);
  } else if (text !== (await readFile(inPackage(path), "utf8"))) {
    console.error(`${path} is out of date. Run \`npm run generate\`.`);
    process.exitCode = 1;
  }
}
