// Compares two jsii assemblies: every type and member of the first must be in the second, and alike. Prints how many were compared.
//
//   node assemblies.js THEIRS OURS
const fs = require("node:fs");

const remarks = ["docs", "locationInModule", "symbolId"];
function essence(key, value) {
  if (key === "union") return value.types.map((type) => JSON.stringify(type)).sort();
  return remarks.includes(key) ? undefined : value;
}
const read = (file) => JSON.parse(fs.readFileSync(file, "utf8"), essence).types;
const [theirs, ours] = process.argv.slice(2).map(read);

/** Gives a line for the type itself, and one for each member. A protected property only repeats what the base class has. */
function lines({ methods = [], properties = [], ...type } = {}) {
  const sorted = (_, value) => (value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort()) : value);
  return [type, ...methods, ...properties.filter((property) => !property.protected)].map((part) => JSON.stringify(part, sorted));
}

let compared = 0;
for (const [name, type] of Object.entries(theirs)) {
  const offered = lines(ours[name]);
  for (const line of lines(type)) {
    compared++;
    if (offered.includes(line)) continue;
    console.error(`${name} lacks ${line}`);
    process.exitCode = 1;
  }
}
console.log(compared);
