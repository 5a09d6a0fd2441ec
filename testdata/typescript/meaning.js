// Runs the same programs against both bindings, and compares the JSON. The programs come from their types alone.
const fs = require("fs");
const path = require("path");
const ts = require("typescript");
const { isDeepStrictEqual } = require("util");

const isGenerated = (symbol) => symbol?.declarations?.some((d) => !d.getSourceFile().fileName.includes("node_modules"));
const isPublic = (symbol) => !symbol.declarations.some((d) => ts.getCombinedModifierFlags(d) & ts.ModifierFlags.NonPublicAccessibilityModifier);
const ownMembers = (type) => type.getProperties().filter((m) => isGenerated(m) && isPublic(m));

exports.compareMeaning = function ({ checker, counts, library, differs }, exported, files) {
  const cdktf = require(library);

  // A style says what to do with an argument: set it, leave it out if it may be, give a reference, or give an empty object.
  function valueOf(type, name, style, above) {
    const parts = type.isUnion() ? type.types : [type];
    const isReference = (part) => part.symbol?.name === "IResolvable";
    if (style === "references" && above.length > 0 && parts.some(isReference)) return cdktf.Token.asAny(cdktf.ref(`var.${name}`));
    const part = parts.find((p) => !isReference(p) && !(p.flags & ts.TypeFlags.Undefined)) ?? parts[0];
    if (part.flags & ts.TypeFlags.String) return `${name} text`;
    if (part.flags & ts.TypeFlags.Number) return name.length;
    if (part.flags & ts.TypeFlags.BooleanLike) return name.length % 2 === 0;
    if (part.flags & ts.TypeFlags.Any) return { snake_key: [name], camelKey: 1 };
    if (isReference(part)) return cdktf.ref(`var.${name}`);
    if (checker.isArrayType(part)) return [valueOf(checker.getTypeArguments(part)[0], name, style, above)];
    if (part.getStringIndexType()) return { someKey: valueOf(part.getStringIndexType(), name, style, above) };
    const value = {};
    if (above.filter((other) => other === part).length > 1) return value;
    for (const member of ownMembers(part)) {
      const memberType = checker.getTypeOfSymbol(member);
      const isLeftOut = member.flags & ts.SymbolFlags.Optional && (style === "required" || (style === "hollow" && above.length > 0));
      if (!isLeftOut) value[member.name] = valueOf(memberType, member.name, style, [...above, part]);
    }
    return value;
  }

  // What every getter gives, through the classes that refer to nested objects too.
  function read(object, type, above) {
    if (!(type.symbol?.flags & ts.SymbolFlags.Class)) return object;
    if (above.includes(type)) return "again";
    const found = { fqn: object instanceof cdktf.TerraformElement ? undefined : object.fqn };
    const getter = type.getProperty("get") ?? type.getProperty("lookup");
    if (getter?.flags & ts.SymbolFlags.Method && !(object instanceof cdktf.TerraformElement)) {
      const [call] = checker.getTypeOfSymbol(getter).getCallSignatures();
      const key = checker.getTypeOfSymbol(call.parameters[0]).flags & ts.TypeFlags.Number ? 1 : "key";
      found.item = read(object[getter.name](key), call.getReturnType(), [...above, type]);
    }
    for (const member of ownMembers(type).filter((m) => !(m.flags & ts.SymbolFlags.Method))) {
      found[`.${member.name}`] = read(object[member.name], checker.getTypeOfSymbol(member), [...above, type]);
    }
    return found;
  }

  function run(file, symbol, style, change) {
    const app = cdktf.Testing.app({ stubVersion: true });
    const stack = new cdktf.TerraformStack(app, "stack");
    const config = checker.getTypeOfSymbol(checker.getTypeOfSymbol(symbol).getConstructSignatures()[0].parameters[2]);
    const type = checker.getDeclaredTypeOfSymbol(symbol);
    const meta = { skipAssetCreationFromLocalModules: true, ...(style === "all" && { dependsOn: [{ fqn: "var.x" }], lifecycle: { preventDestroy: true } }) };
    const element = new (require(file)[symbol.name])(stack, "it", { ...valueOf(config, "config", style, []), ...meta });
    for (const member of ownMembers(type)) change(element, member);
    new cdktf.TerraformLocal(stack, "read", read(element, type, []));
    return JSON.parse(JSON.stringify(stack.toTerraform()));
  }

  const programs = {
    "sets every argument": ["all", () => {}],
    "sets what is required": ["required", () => {}],
    "gives references": ["references", () => {}],
    "gives empty blocks": ["hollow", () => {}],
    "resets every argument": ["all", (element, member) => /^reset[A-Z]/.test(member.name) && member.flags & ts.SymbolFlags.Method && element[member.name]()],
    "sets every argument later": ["required", (element, member) => {
      const type = checker.getTypeOfSymbol(member);
      if (member.flags & ts.SymbolFlags.SetAccessor) element[member.name] = valueOf(type, member.name, "all", []);
      if (/^put[A-Z]/.test(member.name) && member.flags & ts.SymbolFlags.Method) {
        element[member.name](valueOf(checker.getTypeOfSymbol(type.getCallSignatures()[0].parameters[0]), member.name, "all", []));
      }
    }],
  };

  // We write null for every unset member of an object type, where they have a list of such members. The engines refuse one that is left out.
  function firstDifference(theirs, ours, place) {
    if (isDeepStrictEqual(theirs, ours) || (theirs === undefined && ours === null)) return undefined;
    if (!theirs || !ours || typeof theirs !== "object" || typeof ours !== "object" || Array.isArray(theirs) !== Array.isArray(ours)) {
      return `${place} is ${JSON.stringify(ours)}, not ${JSON.stringify(theirs)}`;
    }
    return Object.keys({ ...theirs, ...ours }).map((key) => firstDifference(theirs[key], ours[key], `${place}/${key}`)).find(Boolean);
  }

  for (const symbol of exported.filter((s) => s.flags & ts.SymbolFlags.Class && checker.getDeclaredTypeOfSymbol(s).getProperty("cdktfStack"))) {
    for (const [title, [style, change]] of Object.entries(programs)) {
      const wanted = run(files.theirs, symbol, style, change);
      for (const ours of [files.ours, files.ours.replace(/ts$/, "js")].filter((file) => fs.existsSync(file))) {
        counts.programs++;
        const difference = firstDifference(wanted, run(ours, symbol, style, change), "");
        if (difference) differs(`a program that ${title}, on ${path.basename(ours)}`, difference.slice(0, 300));
      }
    }
  }
};
