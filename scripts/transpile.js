// Prints one of the TypeScript bindings' templates as CommonJS, which bindings for JavaScript get beside it.
//
//   node scripts/transpile.js FILE.ts >FILE.js
"use strict";
const fs = require("node:fs");
const ts = require("../.toolchain/typescript/node_modules/typescript");

const compilerOptions = { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2020, removeComments: true };
process.stdout.write(ts.transpileModule(fs.readFileSync(process.argv[2], "utf8"), { compilerOptions }).outputText);
