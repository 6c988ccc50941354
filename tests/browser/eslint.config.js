import js from "@eslint/js";
import globals from "globals";

// Run from the project's root.
export default [
  js.configs.recommended,
  { files: ["node-igv/**/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["tests/**/*.js"], languageOptions: { globals: globals.node } },
];
