// The toolchain has the packages: make lint puts them on NODE_PATH.
const js = require("@eslint/js");
const globals = require("globals");
const ts = require("typescript-eslint");

module.exports = ts.config(
  { ignores: [".toolchain", "dist", "**/{node_modules,dist,gen,.gen}", "testdata/cdktf-apps", "internal/bindings/typescript/template/*.js"] },
  { extends: [js.configs.recommended], languageOptions: { globals: globals.node } },
  { files: ["**/*.ts"], extends: [ts.configs.recommended] },
  // These are completed as they are written out, and the runtime makes classes of any type.
  {
    files: ["internal/bindings/typescript/template/*.ts", "internal/bindings/module-engine.js"],
    languageOptions: { globals: { PATHS: "readonly" } },
    rules: {
      "@typescript-eslint/no-explicit-any": "off",
      "@typescript-eslint/no-unused-vars": ["error", { varsIgnorePattern: "^Release$" }],
    },
    plugins: { "@typescript-eslint": ts.plugin },
  },
);
