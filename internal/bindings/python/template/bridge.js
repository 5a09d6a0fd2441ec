// What jsii sees of a Python package. The classes are made from their tables as Python imports them, so jsii needs no catalogue of them.
"use strict";
// The runtime of a provider, or the class of a module.
const made = require(`${__dirname}/tfsynth-bindings.js`);
const moduleClass = made.define ? undefined : Object.values(made)[0];

/** @type {Map<string, any>} */
const classes = new Map();

/**
 * @param {string} id a Python class's full name
 * @param {any} base
 */
function derive(id, base) {
  const derived = Object.defineProperty(class extends base {}, "name", { value: id.split(".").pop() });
  classes.set(id, derived);
  return derived;
}

exports.Bridge = class {
  /**
   * @param {string} id
   * @param {string} base
   * @param {string} typeName
   * @param {string} table
   * @param {[id: string, base: string][][]} references of each object in the table
   */
  static declare(id, base, typeName, table, references) {
    if (moduleClass) {
      derive(id, moduleClass);
      return;
    }
    const element = Object.assign(derive(id, made[base]), { tfResourceType: typeName });
    made.define(element, table, ...references.map((levels) => levels.map(([id, base]) => derive(id, made[base]))));
  }

  /** @type {(owner: any, name: string) => unknown} */
  static get = (owner, name) => owner[name];

  /** @type {(owner: any, name: string, value: unknown) => unknown} */
  static set = (owner, name, value) => void (owner[name] = value);

  /** @type {(owner: any, name: string, value: unknown) => unknown} */
  static call = (owner, name, value) => owner[name](value);

  /** @type {(id: string, ...args: unknown[]) => unknown} */
  static importable = (id, ...args) => classes.get(id).generateConfigForImport(...args);

  /**
   * Its declared result has jsii take the value for a token.
   * @type {(value: unknown) => unknown}
   */
  static token = (value) => value;
};

// jsii calls these with `new`, and takes what they return.

/** @type {(id: string, scope: unknown, name: string, meta: object, values: object, frame: string) => object} */
const element = function (id, scope, name, meta, values, frame) {
  const Element = classes.get(id);
  const config = { ...meta, ...values };
  if (moduleClass) return new Element(scope, name, config);
  const created = new Element(scope, name, Element.tfResourceType, config);
  made.noteLine(created, frame);
  return created;
};

/** @type {(id: string, ...args: unknown[]) => object} */
const reference = function (id, ...args) {
  return new (classes.get(id))(...args);
};

/** @type {(values: object) => object} */
const plain = function (values) {
  return { ...values };
};

for (const kind of ["Resource", "DataSource", "Ephemeral", "Provider", "Module"]) {
  // jsii looks here for the static methods that a class inherits.
  const ofKind = Object.setPrototypeOf(element.bind(undefined), made[kind] ?? moduleClass ?? null);
  Object.assign(exports, { [kind]: ofKind });
}
Object.assign(exports, { Item: reference, List: reference, Map: reference, Collections: reference, Plain: plain });
