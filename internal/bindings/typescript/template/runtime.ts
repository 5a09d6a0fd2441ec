import * as cdktf from "cdktf";
import type { Construct } from "constructs";

export { cdktf };
export type { Construct };
export type Token = cdktf.IResolvable;

declare const process: { env: { TFSYNTH_RUNS_APP?: string; TFSYNTH_NOTES_LINES?: string } };

type Values = { [name: string]: any };
type Class = new (...args: any[]) => any;
type Mapper = (value: any) => any;
type Row = [key: string, name: string, type: string, flags: number, libraryClass?: string];

interface Release {
  bindings: string;
  name: string;
  type: string;
  source: string;
  version: string | undefined;
  constraint: string | undefined;
}

/** An argument: what can be set, and is written. */
interface Argument {
  key: string;
  name: string;
  flags: number;
  held(owner: any): any;
  hold(owner: any, value: any): void;
  write: Mapper;
}

interface Shape {
  arguments: Argument[];
  takesNoToken: boolean;
  /** The class of the object, and then those of the collections around it. */
  classes: Class[];
}

const settable = 1;
const resettable = 2;
const alwaysWritten = 4;
const inputClashes = 8;
const resetClashes = 16;
const writeOnly = 32;

/** Gives the classes of one file their members, from its table. */
export function define(main: Class, table: string, ...classes: Class[][]): unknown {
  const [rows, ...objects]: [Row[], ...[within: string, takesNoToken: boolean, rows: Row[]][]] = JSON.parse(table);
  const shapes: Shape[] = objects.map(([, takesNoToken], i) => ({ arguments: [], takesNoToken, classes: classes[i]! }));
  const plain = main.prototype instanceof Provider;
  install(main.prototype, { arguments: [], takesNoToken: true, classes: [] }, rows, shapes, plain);
  objects.forEach(([within, , members], i) => {
    const shape = shapes[i]!;
    install(shape.classes[0]?.prototype ?? {}, shape, members, shapes, plain);
    shape.classes.slice(1).forEach((collection, level) => {
      const inner = { value: { class: shape.classes[level], isSet: within[level - 1] === "t" } };
      Object.defineProperty(collection.prototype, "$inner", inner);
    });
  });
  return shapes;
}

/** Plain says that the members only hold values, as in a provider block, to which nothing can refer. */
function install(prototype: object, shape: Shape, rows: Row[], shapes: Shape[], plain: boolean) {
  const add = (name: string, member: PropertyDescriptor) => Object.defineProperty(prototype, name, { ...member, configurable: true });
  const method = (name: string, value: (this: any, argument: any) => void) => {
    if (!rows.some((row) => row[1] === name)) add(name, { value, writable: true });
  };
  Object.defineProperty(prototype, "$shape", { value: shape });
  for (const [key, name, type, flags, libraryClass] of rows) {
    const store = "_" + name;
    const referenced = !plain && (libraryClass !== undefined || type.includes("#"));
    const reference = (owner: any) => {
      const { classes } = shapeOf(type, shapes) ?? { classes: [(cdktf as any)[libraryClass!]] };
      return (owner[store] ??= new classes[classes.length - 1](owner, key, /^t/i.test(type)));
    };
    const held = (owner: any) => (referenced ? owner[store]?.internalValue : owner[store]);
    const hold = (owner: any, value: any) => {
      if (!referenced) owner[store] = value;
      else if (value !== undefined || owner[store]) reference(owner).internalValue = value;
    };
    const accessor: PropertyDescriptor = {
      get(this: any) {
        return plain ? held(this) : referenced ? reference(this) : referTo(this, key, type);
      },
    };
    if (flags & settable && !referenced) {
      accessor.set = function (this: any, value: any) {
        hold(this, value);
      };
    }
    add(name, accessor);
    if (!(flags & settable)) continue;

    const capitalised = name.charAt(0).toUpperCase() + name.slice(1);
    shape.arguments.push({ key, name, flags, held, hold, write: mapperOf(type, shapes) });
    add(name + (flags & inputClashes ? "TfInput" : "Input"), { get(this: any) { return held(this); } });
    if (referenced) method("put" + capitalised, function (value) { hold(this, value); });
    if (flags & resettable) method((flags & resetClashes ? "resetTf" : "reset") + capitalised, function () { hold(this, undefined); });
  }
}

function shapeOf(type: string, shapes: Shape[]): Shape | undefined {
  return shapes[Number(type.split("#")[1])];
}

const getters: { [type: string]: string } = {
  s: "String", n: "Number", b: "Boolean", ls: "List", ts: "List", ln: "NumberList", tn: "NumberList",
  ms: "StringMap", mn: "NumberMap", mb: "BooleanMap", ma: "AnyMap",
};

function referTo(owner: any, key: string, type: string): any {
  const reference = getters[type] ? owner[`get${getters[type]}Attribute`](key) : owner.interpolationForAttribute(key);
  if (!type.startsWith("t")) return reference;
  // A set has no indexes, so it is read as a list.
  const asList = cdktf.Fn.tolist(reference);
  return type === "ts" ? asList : type === "tn" ? cdktf.Token.asNumberList(asList) : cdktf.Token.asAny(asList);
}

function mapperOf(type: string, shapes: Shape[]): Mapper {
  switch (type.charAt(0)) {
    case "l":
    case "t":
      return cdktf.listMapper(mapperOf(type.slice(1), shapes), false);
    case "L":
    case "T":
      return cdktf.listMapper(mapperOf(type.slice(1), shapes), true);
    case "m":
      return cdktf.hashMapper(mapperOf(type.slice(1), shapes));
    case "#":
      return mapper(shapes, Number(type.slice(1)));
    default:
      return (value) => value;
  }
}

/** Returns what gives an object Terraform's keys. */
export function mapper<T>(shapes: unknown, index: number): (struct?: T) => any {
  return (struct: any) => {
    if (!cdktf.canInspect(struct) || cdktf.Tokenization.isResolvable(struct)) return struct;
    if (cdktf.isComplexElement(struct)) {
      throw new Error("An item of a computed list cannot be passed as a block. Set the block's arguments from its attributes.");
    }
    const written: Values = {};
    for (const { key, name, flags, write } of (shapes as Shape[])[index]!.arguments) {
      written[key] = struct[name] === undefined && flags & alwaysWritten ? null : write(struct[name]);
    }
    return written;
  };
}

function argumentsOf(owner: object): Argument[] {
  return (owner as any).$shape.arguments;
}

function assign(owner: object, values: any) {
  for (const argument of argumentsOf(owner)) argument.hold(owner, values?.[argument.name]);
}

function attributesOf(owner: any): Values {
  const written: Values = {};
  for (const { key, flags, held, write } of argumentsOf(owner)) {
    const value = write(held(owner));
    written[key] = flags & writeOnly && owner.markWriteOnlyAttribute ? owner.markWriteOnlyAttribute(value) : value;
  }
  return written;
}

function noHcl(): never {
  throw new Error("tfsynth's bindings write JSON only: test with Testing.synth, and get HCL from 'tfsynth export'");
}

function generatorMetadata(): any {
  return { providerName: release.type, providerVersion: release.version, providerVersionConstraint: release.constraint };
}

/** Tells tfsynth whose bindings these are, and what they were made from. They follow the lock of that project, and hold any other's. */
function marked(element: Construct, metadata: any, isProvider = false): any {
  if (!process.env.TFSYNTH_RUNS_APP) return metadata;
  const version = release.version ?? release.constraint ?? "";
  const marks: Values = { [`${release.source} ${release.bindings}`]: version };
  if (isProvider) marks[release.name] = version;
  const line = lines.get(element);
  return { ...metadata, tfsynthBindings: marks, ...(line && { tfsynthLines: { [element.node.path]: line } }) };
}

const lines = new WeakMap<Construct, string>();

/** Notes where the app has made an element, if tfsynth asks. By default that is the frame after this one's and those of two constructors. */
export function noteLine(element: Construct, frame?: string): void {
  if (process.env.TFSYNTH_NOTES_LINES) lines.set(element, frame ?? new Error().stack?.split("\n")[4] ?? "");
}

function metaArguments(type: string, config: any): any {
  const { provider, dependsOn, count, lifecycle, provisioners, connection, forEach } = config;
  return { terraformResourceType: type, terraformGeneratorMetadata: generatorMetadata(), provider, dependsOn, count, lifecycle, provisioners, connection, forEach };
}

function importable(of: any, scope: Construct, id: string, importId: string, provider?: cdktf.TerraformProvider) {
  return new cdktf.ImportableResource(scope, id, { terraformResourceType: of.tfResourceType, importId, ...(provider && { provider }) });
}

/** @jsii ignore */
export class Resource extends cdktf.TerraformResource {
  /** Adds an import block, for which `plan -generate-config-out` writes the configuration. */
  static generateConfigForImport(scope: Construct, importToId: string, importFromId: string, provider?: cdktf.TerraformProvider) {
    return importable(this, scope, importToId, importFromId, provider);
  }
  constructor(scope: Construct, id: string, type: string, config: any) {
    super(scope, id, metaArguments(type, config));
    noteLine(this);
    assign(this, config);
  }
  override toMetadata(): any {
    return marked(this, super.toMetadata());
  }
  protected override synthesizeAttributes(): Values {
    return attributesOf(this);
  }
  protected override synthesizeHclAttributes(): Values {
    return noHcl();
  }
}

/** @jsii ignore */
export class DataSource extends cdktf.TerraformDataSource {
  static generateConfigForImport(scope: Construct, importToId: string, importFromId: string, provider?: cdktf.TerraformProvider) {
    return importable(this, scope, importToId, importFromId, provider);
  }
  constructor(scope: Construct, id: string, type: string, config: any) {
    super(scope, id, metaArguments(type, config));
    noteLine(this);
    assign(this, config);
  }
  override toMetadata(): any {
    return marked(this, super.toMetadata());
  }
  protected override synthesizeAttributes(): Values {
    return attributesOf(this);
  }
  protected override synthesizeHclAttributes(): Values {
    return noHcl();
  }
}

/** @jsii ignore */
export class Provider extends cdktf.TerraformProvider {
  static generateConfigForImport(scope: Construct, importToId: string, importFromId: string, provider?: cdktf.TerraformProvider) {
    return importable(this, scope, importToId, importFromId, provider);
  }
  constructor(scope: Construct, id: string, type: string, config: any) {
    super(scope, id, { terraformResourceType: type, terraformGeneratorMetadata: generatorMetadata(), terraformProviderSource: release.source });
    noteLine(this);
    assign(this, config);
  }
  override toMetadata(): any {
    return marked(this, super.toMetadata(), true);
  }
  protected override synthesizeAttributes(): Values {
    return attributesOf(this);
  }
  protected override synthesizeHclAttributes(): Values {
    return noHcl();
  }
}

/**
 * Refers to an object in a resource, and holds what is set in it.
 * @jsii ignore
 */
export class Item<T> extends cdktf.ComplexObject {
  private $token: Token | undefined;
  private $empty = false;

  /** @jsii ignore */
  get internalValue(): T | undefined {
    if (this.$token) return this.$token as any;
    const values: Values = {};
    for (const { name, held } of argumentsOf(this)) {
      if (held(this) !== undefined) values[name] = held(this);
    }
    return this.$empty || Object.keys(values).length > 0 ? (values as any) : undefined;
  }

  /** @jsii ignore */
  set internalValue(value: T | undefined) {
    // Another block of the same kind is taken over by its attributes.
    const copied = (this as any).$shape.takesNoToken && value instanceof cdktf.ComplexObject;
    this.$token = !copied && cdktf.Tokenization.isResolvable(value) ? value : undefined;
    this.$empty = value !== undefined && value !== null && Object.keys(value as any).length === 0;
    assign(this, this.$token ? undefined : value);
  }
}

/** @jsii ignore */
export class Nested<T> extends Item<T> {
  constructor(terraformResource: cdktf.IInterpolatingParent, terraformAttribute: string) {
    super(terraformResource, terraformAttribute, false);
  }
}

/** @jsii ignore */
export class Sole<T> extends Item<T> {
  constructor(terraformResource: cdktf.IInterpolatingParent, terraformAttribute: string) {
    super(terraformResource, terraformAttribute, false, 0);
  }
}

/** @jsii ignore */
export class InList<T> extends Item<T> {
  constructor(terraformResource: cdktf.IInterpolatingParent, terraformAttribute: string, complexObjectIndex: number, complexObjectIsFromSet: boolean) {
    super(terraformResource, terraformAttribute, complexObjectIsFromSet, complexObjectIndex);
  }
}

/** @jsii ignore */
export class InMap<T> extends Item<T> {
  constructor(terraformResource: cdktf.IInterpolatingParent, terraformAttribute: string, complexObjectKey: string) {
    super(terraformResource, terraformAttribute, false, complexObjectKey);
  }
}

function innerOf(collection: any): { class: Class; isSet: boolean } {
  return collection.$inner;
}

/** @jsii ignore */
export class ListOf<Reference, T> extends cdktf.ComplexList {
  /** @jsii ignore */
  internalValue?: T | undefined;
  /** @jsii ignore */
  get(index: number): Reference {
    return new (innerOf(this).class)(this.terraformResource, this.terraformAttribute, index, this.wrapsSet);
  }
}

/** @jsii ignore */
export class MapOf<Reference, T> extends cdktf.ComplexMap {
  /** @jsii ignore */
  internalValue?: T | undefined;
  /** @jsii ignore */
  get(key: string): Reference {
    return new (innerOf(this).class)(this.terraformResource, this.terraformAttribute, key);
  }
}

/** @jsii ignore */
export class ListOfCollections<Reference, T> extends cdktf.MapList {
  /** @jsii ignore */
  internalValue?: T | undefined;
  /** @jsii ignore */
  get(index: number): Reference {
    return new (innerOf(this).class)(this, `[${index}]`, innerOf(this).isSet);
  }
}

/** @jsii ignore */
export class MapOfCollections<Reference, T> extends cdktf.ComplexMap {
  /** @jsii ignore */
  internalValue?: T | undefined;
  /** @jsii ignore */
  get(key: string): Reference {
    return new (innerOf(this).class)(this, `[${key}]`, innerOf(this).isSet);
  }
}
