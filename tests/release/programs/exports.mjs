// Prints what a TypeScript client exports: each name, whether it is a value, and its public members.

import { createRequire } from "node:module";

const ts = createRequire(new URL("../../../clients/typescript/", import.meta.url))("typescript");
const [index] = process.argv.slice(2);
const options = { module: ts.ModuleKind.NodeNext, strict: true, types: [], lib: ["lib.es2022.d.ts"] };
const program = ts.createProgram([index], options);
const checker = program.getTypeChecker();

const names = [];
for (const exported of checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(index)))) {
  const symbol = exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
  if (symbol.flags & ts.SymbolFlags.Value) names.push(`value ${exported.name}`);
  if (!(symbol.flags & ts.SymbolFlags.Type)) continue;
  names.push(`type ${exported.name}`);
  for (const { name } of checker.getDeclaredTypeOfSymbol(symbol).getProperties()) {
    if (!/^(#|__)/.test(name)) names.push(`member ${exported.name}.${name}`);
  }
}
console.log(JSON.stringify(names));
