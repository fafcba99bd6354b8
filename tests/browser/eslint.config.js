// Paths are from the project's root, where `npm run lint` starts eslint.
import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/vendor/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error", "no-shadow": "error", "no-var": "error" } },
  { files: ["src/**"], languageOptions: { globals: { ...globals.browser, uPlot: "readonly" } } },
  { files: ["tests/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
