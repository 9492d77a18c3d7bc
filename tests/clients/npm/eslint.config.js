import js from "@eslint/js";

export default [js.configs.recommended, { languageOptions: { globals: { setTimeout: "readonly", clearTimeout: "readonly" } } }];
