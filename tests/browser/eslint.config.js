import js from "@eslint/js";
import globals from "globals";

// Run from the project's root. The page's scripts are joined into one, so they share their top-level names.
export default [
  js.configs.recommended,
  { files: ["node-igv/**/*.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
  { files: ["tests/**/*.js"], languageOptions: { globals: globals.node } },
];
