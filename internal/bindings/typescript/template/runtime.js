"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.MapOfCollections = exports.ListOfCollections = exports.MapOf = exports.ListOf = exports.InMap = exports.InList = exports.Sole = exports.Nested = exports.Item = exports.Provider = exports.DataSource = exports.Resource = exports.noteLine = exports.mapper = exports.define = exports.cdktf = void 0;
const cdktf = require("cdktf");
exports.cdktf = cdktf;
const settable = 1;
const resettable = 2;
const alwaysWritten = 4;
const inputClashes = 8;
const resetClashes = 16;
const writeOnly = 32;
function define(main, table, ...classes) {
    const [rows, ...objects] = JSON.parse(table);
    const shapes = objects.map(([, takesNoToken], i) => ({ arguments: [], takesNoToken, classes: classes[i] }));
    const plain = main.prototype instanceof Provider;
    install(main.prototype, { arguments: [], takesNoToken: true, classes: [] }, rows, shapes, plain);
    objects.forEach(([within, , members], i) => {
        const shape = shapes[i];
        install(shape.classes[0]?.prototype ?? {}, shape, members, shapes, plain);
        shape.classes.slice(1).forEach((collection, level) => {
            const inner = { value: { class: shape.classes[level], isSet: within[level - 1] === "t" } };
            Object.defineProperty(collection.prototype, "$inner", inner);
        });
    });
    return shapes;
}
exports.define = define;
function install(prototype, shape, rows, shapes, plain) {
    const add = (name, member) => Object.defineProperty(prototype, name, { ...member, configurable: true });
    const method = (name, value) => {
        if (!rows.some((row) => row[1] === name))
            add(name, { value, writable: true });
    };
    Object.defineProperty(prototype, "$shape", { value: shape });
    for (const [key, name, type, flags, libraryClass] of rows) {
        const store = "_" + name;
        const referenced = !plain && (libraryClass !== undefined || type.includes("#"));
        const reference = (owner) => {
            const { classes } = shapeOf(type, shapes) ?? { classes: [cdktf[libraryClass]] };
            return (owner[store] ?? (owner[store] = new classes[classes.length - 1](owner, key, /^t/i.test(type))));
        };
        const held = (owner) => (referenced ? owner[store]?.internalValue : owner[store]);
        const hold = (owner, value) => {
            if (!referenced)
                owner[store] = value;
            else if (value !== undefined || owner[store])
                reference(owner).internalValue = value;
        };
        const accessor = {
            get() {
                return plain ? held(this) : referenced ? reference(this) : referTo(this, key, type);
            },
        };
        if (flags & settable && !referenced) {
            accessor.set = function (value) {
                hold(this, value);
            };
        }
        add(name, accessor);
        if (!(flags & settable))
            continue;
        const capitalised = name.charAt(0).toUpperCase() + name.slice(1);
        shape.arguments.push({ key, name, flags, held, hold, write: mapperOf(type, shapes) });
        add(name + (flags & inputClashes ? "TfInput" : "Input"), { get() { return held(this); } });
        if (referenced)
            method("put" + capitalised, function (value) { hold(this, value); });
        if (flags & resettable)
            method((flags & resetClashes ? "resetTf" : "reset") + capitalised, function () { hold(this, undefined); });
    }
}
function shapeOf(type, shapes) {
    return shapes[Number(type.split("#")[1])];
}
const getters = {
    s: "String", n: "Number", b: "Boolean", ls: "List", ts: "List", ln: "NumberList", tn: "NumberList",
    ms: "StringMap", mn: "NumberMap", mb: "BooleanMap", ma: "AnyMap",
};
function referTo(owner, key, type) {
    const reference = getters[type] ? owner[`get${getters[type]}Attribute`](key) : owner.interpolationForAttribute(key);
    if (!type.startsWith("t"))
        return reference;
    const asList = cdktf.Fn.tolist(reference);
    return type === "ts" ? asList : type === "tn" ? cdktf.Token.asNumberList(asList) : cdktf.Token.asAny(asList);
}
function mapperOf(type, shapes) {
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
function mapper(shapes, index) {
    return (struct) => {
        if (!cdktf.canInspect(struct) || cdktf.Tokenization.isResolvable(struct))
            return struct;
        if (cdktf.isComplexElement(struct)) {
            throw new Error("An item of a computed list cannot be passed as a block. Set the block's arguments from its attributes.");
        }
        const written = {};
        for (const { key, name, flags, write } of shapes[index].arguments) {
            written[key] = struct[name] === undefined && flags & alwaysWritten ? null : write(struct[name]);
        }
        return written;
    };
}
exports.mapper = mapper;
function argumentsOf(owner) {
    return owner.$shape.arguments;
}
function assign(owner, values) {
    for (const argument of argumentsOf(owner))
        argument.hold(owner, values?.[argument.name]);
}
function attributesOf(owner) {
    const written = {};
    for (const { key, flags, held, write } of argumentsOf(owner)) {
        const value = write(held(owner));
        written[key] = flags & writeOnly && owner.markWriteOnlyAttribute ? owner.markWriteOnlyAttribute(value) : value;
    }
    return written;
}
function noHcl() {
    throw new Error("tfsynth's bindings write JSON only: test with Testing.synth, and get HCL from 'tfsynth export'");
}
function generatorMetadata() {
    return { providerName: release.type, providerVersion: release.version, providerVersionConstraint: release.constraint };
}
function marked(element, metadata, isProvider = false) {
    if (!process.env.TFSYNTH_RUNS_APP)
        return metadata;
    const version = release.version ?? release.constraint ?? "";
    const marks = { [`${release.source} ${release.bindings}`]: version };
    if (isProvider)
        marks[release.name] = version;
    const line = lines.get(element);
    return { ...metadata, tfsynthBindings: marks, ...(line && { tfsynthLines: { [element.node.path]: line } }) };
}
const lines = new WeakMap();
function noteLine(element, frame) {
    if (process.env.TFSYNTH_NOTES_LINES)
        lines.set(element, frame ?? new Error().stack?.split("\n")[4] ?? "");
}
exports.noteLine = noteLine;
function metaArguments(type, config) {
    const { provider, dependsOn, count, lifecycle, provisioners, connection, forEach } = config;
    return { terraformResourceType: type, terraformGeneratorMetadata: generatorMetadata(), provider, dependsOn, count, lifecycle, provisioners, connection, forEach };
}
function importable(of, scope, id, importId, provider) {
    return new cdktf.ImportableResource(scope, id, { terraformResourceType: of.tfResourceType, importId, ...(provider && { provider }) });
}
class Resource extends cdktf.TerraformResource {
    static generateConfigForImport(scope, importToId, importFromId, provider) {
        return importable(this, scope, importToId, importFromId, provider);
    }
    constructor(scope, id, type, config) {
        super(scope, id, metaArguments(type, config));
        noteLine(this);
        assign(this, config);
    }
    toMetadata() {
        return marked(this, super.toMetadata());
    }
    synthesizeAttributes() {
        return attributesOf(this);
    }
    synthesizeHclAttributes() {
        return noHcl();
    }
}
exports.Resource = Resource;
class DataSource extends cdktf.TerraformDataSource {
    static generateConfigForImport(scope, importToId, importFromId, provider) {
        return importable(this, scope, importToId, importFromId, provider);
    }
    constructor(scope, id, type, config) {
        super(scope, id, metaArguments(type, config));
        noteLine(this);
        assign(this, config);
    }
    toMetadata() {
        return marked(this, super.toMetadata());
    }
    synthesizeAttributes() {
        return attributesOf(this);
    }
    synthesizeHclAttributes() {
        return noHcl();
    }
}
exports.DataSource = DataSource;
class Provider extends cdktf.TerraformProvider {
    static generateConfigForImport(scope, importToId, importFromId, provider) {
        return importable(this, scope, importToId, importFromId, provider);
    }
    constructor(scope, id, type, config) {
        super(scope, id, { terraformResourceType: type, terraformGeneratorMetadata: generatorMetadata(), terraformProviderSource: release.source });
        noteLine(this);
        assign(this, config);
    }
    toMetadata() {
        return marked(this, super.toMetadata(), true);
    }
    synthesizeAttributes() {
        return attributesOf(this);
    }
    synthesizeHclAttributes() {
        return noHcl();
    }
}
exports.Provider = Provider;
class Item extends cdktf.ComplexObject {
    constructor() {
        super(...arguments);
        this.$empty = false;
    }
    get internalValue() {
        if (this.$token)
            return this.$token;
        const values = {};
        for (const { name, held } of argumentsOf(this)) {
            if (held(this) !== undefined)
                values[name] = held(this);
        }
        return this.$empty || Object.keys(values).length > 0 ? values : undefined;
    }
    set internalValue(value) {
        const copied = this.$shape.takesNoToken && value instanceof cdktf.ComplexObject;
        this.$token = !copied && cdktf.Tokenization.isResolvable(value) ? value : undefined;
        this.$empty = value !== undefined && value !== null && Object.keys(value).length === 0;
        assign(this, this.$token ? undefined : value);
    }
}
exports.Item = Item;
class Nested extends Item {
    constructor(terraformResource, terraformAttribute) {
        super(terraformResource, terraformAttribute, false);
    }
}
exports.Nested = Nested;
class Sole extends Item {
    constructor(terraformResource, terraformAttribute) {
        super(terraformResource, terraformAttribute, false, 0);
    }
}
exports.Sole = Sole;
class InList extends Item {
    constructor(terraformResource, terraformAttribute, complexObjectIndex, complexObjectIsFromSet) {
        super(terraformResource, terraformAttribute, complexObjectIsFromSet, complexObjectIndex);
    }
}
exports.InList = InList;
class InMap extends Item {
    constructor(terraformResource, terraformAttribute, complexObjectKey) {
        super(terraformResource, terraformAttribute, false, complexObjectKey);
    }
}
exports.InMap = InMap;
function innerOf(collection) {
    return collection.$inner;
}
class ListOf extends cdktf.ComplexList {
    get(index) {
        return new (innerOf(this).class)(this.terraformResource, this.terraformAttribute, index, this.wrapsSet);
    }
}
exports.ListOf = ListOf;
class MapOf extends cdktf.ComplexMap {
    get(key) {
        return new (innerOf(this).class)(this.terraformResource, this.terraformAttribute, key);
    }
}
exports.MapOf = MapOf;
class ListOfCollections extends cdktf.MapList {
    get(index) {
        return new (innerOf(this).class)(this, `[${index}]`, innerOf(this).isSet);
    }
}
exports.ListOfCollections = ListOfCollections;
class MapOfCollections extends cdktf.ComplexMap {
    get(key) {
        return new (innerOf(this).class)(this, `[${key}]`, innerOf(this).isSet);
    }
}
exports.MapOfCollections = MapOfCollections;
