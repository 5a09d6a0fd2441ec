// Notes beside itself each file that a run of Node has loaded, and the file that asked for it if that is known.
"use strict";
const fs = require("node:fs");
const path = require("node:path");

process.on("exit", () => {
  const lines = Object.values(require.cache).map((loaded) => `${loaded?.filename}\t${loaded?.parent?.filename ?? ""}\n`);
  fs.appendFileSync(`${__filename}.log`, lines.join(""));
  if (!process.env.JSII_AGENT) return;
  // jsii is about to delete what it has unpacked, so keep what tells a prebuilt package's provider.
  for (const file of Object.keys(require.cache)) {
    const [, folder, name] = /^(.*[\\/](@cdkt[fn][\\/]provider-[^\\/]+))[\\/]lib[\\/](?:lazy-)?index\.js$/.exec(file) ?? [];
    for (const kept of folder && name ? ["package.json", "lib/provider/index.js"] : []) {
      const original = path.join(folder, kept);
      if (fs.existsSync(original)) fs.cpSync(original, path.join(__dirname, name, kept), { dereference: true });
    }
  }
});
