import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target"] },
  js.configs.recommended,
  { rules: { "no-unused-vars": ["error", { varsIgnorePattern: "^_$", argsIgnorePattern: "^_$" }] } },
  { files: ["tests/**"], languageOptions: { globals: globals.node } },
  { files: ["extension/**"], languageOptions: { globals: { ...globals.browser, chrome: "readonly" } } },
  { files: ["host/dashboard/**"], languageOptions: { globals: globals.browser } },
  {
    // Each folder's scripts are joined into one scope. The type checker sees them together, and finds unknown names.
    files: ["host/**"],
    ignores: ["host/dashboard/**"],
    languageOptions: { sourceType: "script" },
    rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }] },
  },
];
