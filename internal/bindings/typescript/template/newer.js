"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.Ephemeral = void 0;
class Ephemeral extends cdktf.TerraformEphemeralResource {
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
exports.Ephemeral = Ephemeral;
