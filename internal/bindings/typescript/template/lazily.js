try {
    const load = require;
    require = (path) => {
        const traps = { get: (_, key) => key === "__esModule" || load(path)[key] };
        for (const trap of ["has", "set", "ownKeys"]) {
            traps[trap] = (_, ...rest) => Reflect[trap](load(path), ...rest);
        }
        traps.getOwnPropertyDescriptor = (_, key) => {
            const found = Reflect.getOwnPropertyDescriptor(load(path), key);
            return found && { ...found, configurable: true };
        };
        return path.startsWith("./") ? new Proxy({}, traps) : load(path);
    };
}
catch {
}
