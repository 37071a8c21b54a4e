import js from "@eslint/js";
import typescript from "typescript-eslint";

export default [
  { ignores: ["build*/", "packaging/npm/dist/"] },
  js.configs.recommended,
  ...typescript.configs.strict,
  { files: ["**/*.mjs"], languageOptions: { globals: { console: "readonly", process: "readonly", URL: "readonly" } } },
];
