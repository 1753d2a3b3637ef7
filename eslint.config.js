import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/target/"] },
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
    // Classic scripts that share one scope. tsc sees them together, so it is the one to find undefined names.
    files: ["daemon/web/**/*.js"],
    languageOptions: { sourceType: "script" },
    rules: {
      "no-undef": "off",
      "no-unused-vars": ["error", { vars: "local" }],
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
    files: ["eslint.config.js", "tests/**/*.js"],
    languageOptions: { globals: globals.node },
  },
];
