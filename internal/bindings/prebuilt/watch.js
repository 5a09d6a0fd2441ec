// Notes beside itself each file that a run of Node has loaded, and the file that asked for it if that is known.
"use strict";
process.on("exit", () => {
  const lines = Object.values(require.cache).map((loaded) => `${loaded?.filename}\t${loaded?.parent?.filename ?? ""}\n`);
  require("node:fs").appendFileSync(`${__filename}.log`, lines.join(""));
});
