import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/target/", "daemon/web/dist/"] },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-new-func": "error",
    },
  },
  {
    files: ["daemon/web/src/**/*.js", "sdk/web/**/*.js"],
    languageOptions: {
      globals: { ...globals.browser, WORKER_SOURCE: "readonly", WORDS: "readonly", RELEASED: "readonly" },
    },
    rules: {
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML", "style"].map((property) => ({
          property,
          message: "Text from a bundle is never markup, and the CSP forbids inline styles.",
        })),
      ],
    },
  },
  {
    files: ["plugins/js/runtime/**/*.js"],
    languageOptions: { globals: { __answerd: "readonly" } },
  },
  {
    files: ["eslint.config.js", "daemon/web/build.js", "plugins/describe.js", "tests/**/*.{js,mjs}"],
    languageOptions: { globals: globals.node },
  },
];
