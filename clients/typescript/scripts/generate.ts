/** Writes src/schema.ts from the server's OpenAPI document. With --check, fails if it is out of date. */

import { readFile, writeFile } from "node:fs/promises";

import openapiTS, { astToString, COMMENT_HEADER } from "openapi-typescript";

import { startServer } from "./server.js";

const SCHEMA = new URL("../src/schema.ts", import.meta.url);

const server = await startServer();
const document = await fetch(`${server.url}/openapi.json`)
  .then((response) => response.text())
  .finally(server.stop);
const types =
  COMMENT_HEADER + astToString(await openapiTS(document, { rootTypes: true, rootTypesNoSchemaPrefix: true }));

if (!process.argv.includes("--check")) {
  await writeFile(SCHEMA, types);
} else if (types !== (await readFile(SCHEMA, "utf8"))) {
  console.error("src/schema.ts differs from the server's OpenAPI document. Run `npm run generate`.");
  process.exitCode = 1;
}
