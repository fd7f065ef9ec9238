// Shiki with its JavaScript engine, as the content security policy allows no WebAssembly.

import { createCssVariablesTheme, createHighlighterCoreSync, type LanguageRegistration } from "shiki/core";
import { createJavaScriptRegexEngine } from "shiki/engine/javascript";

export interface Span {
  key: number;
  text: string;
  color?: string;
}

const MAX_LENGTH = 30_000;

/**
 * Each grammar adds to the binary's size, so only common ones are included. A key lists the names that code fences use.
 */
const GRAMMARS: Record<string, () => Promise<{ default: LanguageRegistration[] }>> = {
  "bash sh shell zsh console": () => import("shiki/langs/shellscript.mjs"),
  "c h cpp c++": () => import("shiki/langs/c.mjs"),
  "csharp cs c#": () => import("shiki/langs/csharp.mjs"),
  css: () => import("shiki/langs/css.mjs"),
  "diff patch": () => import("shiki/langs/diff.mjs"),
  "docker dockerfile": () => import("shiki/langs/docker.mjs"),
  "go golang": () => import("shiki/langs/go.mjs"),
  "html htm": () => import("shiki/langs/html.mjs"),
  "ini env": () => import("shiki/langs/ini.mjs"),
  java: () => import("shiki/langs/java.mjs"),
  "javascript js jsx mjs cjs": () => import("shiki/langs/javascript.mjs"),
  "json jsonc jsonl": () => import("shiki/langs/json.mjs"),
  "kotlin kt": () => import("shiki/langs/kotlin.mjs"),
  "markdown md": () => import("shiki/langs/markdown.mjs"),
  "powershell ps1": () => import("shiki/langs/powershell.mjs"),
  "python py": () => import("shiki/langs/python.mjs"),
  "rust rs": () => import("shiki/langs/rust.mjs"),
  sql: () => import("shiki/langs/sql.mjs"),
  swift: () => import("shiki/langs/swift.mjs"),
  toml: () => import("shiki/langs/toml.mjs"),
  "typescript ts tsx": () => import("shiki/langs/tsx.mjs"),
  "xml svg": () => import("shiki/langs/xml.mjs"),
  "yaml yml": () => import("shiki/langs/yaml.mjs"),
};

const theme = createCssVariablesTheme({ name: "studio" });
const shiki = createHighlighterCoreSync({
  themes: [theme],
  langs: [],
  engine: createJavaScriptRegexEngine({ forgiving: true }),
});

/** A file's extension, or its whole name if it has none, as `Dockerfile` does. */
export function languageOf(path: string): string {
  return path.toLowerCase().split(/[./]/).at(-1) ?? "";
}

export async function highlightLines(code: string, language: string): Promise<Span[][] | undefined> {
  const load = Object.entries(GRAMMARS).find(([names]) => names.split(" ").includes(language))?.[1];
  if (!load || code.length > MAX_LENGTH) return undefined;
  const { default: grammars } = await load();
  shiki.loadLanguageSync(grammars);
  const lines = shiki.codeToTokensBase(code, {
    lang: grammars.at(-1)?.name,
    theme: "studio",
    tokenizeMaxLineLength: 1000,
  });
  return lines.map((line) => line.map(({ content, color }, key) => ({ key, text: content, color })));
}

export async function highlight(code: string, language: string): Promise<Span[] | undefined> {
  const lines = await highlightLines(code, language);
  const spans = lines?.flatMap((line) => [{ text: "\n" }, ...line]).slice(1);
  return spans?.map((span, key) => ({ ...span, key }));
}
