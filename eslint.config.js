import js from "@eslint/js";
import globals from "globals";

const TOP_LEVEL = ":matches(Program, ExportNamedDeclaration)";
const BROWSER_GLOBAL = `[id.name=/^(${Object.keys(globals.browser).join("|")})$/]`;

export default [
  { ignores: ["target"] },
  js.configs.recommended,
  { rules: { "no-unused-vars": ["error", { varsIgnorePattern: "^_$", argsIgnorePattern: "^_$" }] } },
  { files: ["tests/**", "manifests/**"], languageOptions: { globals: globals.node } },
  { files: ["extension/**"], languageOptions: { globals: { ...globals.browser, chrome: "readonly" } } },
  { files: ["host/**"], languageOptions: { globals: globals.browser } },
  {
    // host/bundler puts a script's modules into one scope. It compares the first name of each top-level declaration.
    files: ["host/{page,broker,bidi}/**"],
    rules: {
      "one-var": ["error", "never"],
      "no-restricted-syntax": [
        "error",
        {
          selector: `${TOP_LEVEL} > ${BROWSER_GLOBAL}, ${TOP_LEVEL} > VariableDeclaration > ${BROWSER_GLOBAL}`,
          message: "This name would hide the browser's global from the other modules of the bundle.",
        },
      ],
    },
  },
];
