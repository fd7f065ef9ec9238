// Monaco with highlighting and the editing features that need no language server.

import * as monaco from "monaco-editor/editor/editor.api.js";
import EditorWorker from "monaco-editor/editor/editor.worker.js?worker";
import "monaco-editor/features/bracketMatching/register.js";
import "monaco-editor/features/clipboard/register.js";
import "monaco-editor/features/codicon/register.js";
import "monaco-editor/features/comment/register.js";
import "monaco-editor/features/find/register.js";
import "monaco-editor/features/folding/register.js";
import "monaco-editor/features/gotoLine/register.js";
import "monaco-editor/features/linesOperations/register.js";
import "monaco-editor/features/multicursor/register.js";
import "monaco-editor/features/toggleTabFocusMode/register.js";
import "monaco-editor/features/wordOperations/register.js";
import "monaco-editor/languages/definitions/register.all.js";
import { accent, resolvedTheme } from "~/lib/appearance";
import { resolveColour } from "~/lib/colours";

export { monaco };

Object.assign(self, { MonacoEnvironment: { getWorker: () => new EditorWorker() } });

/** These have no grammar of their own without a language server, and read well enough with another's. */
const FALLBACK_LANGUAGES: Record<string, string> = { json: "javascript", jsonl: "javascript", toml: "ini", env: "ini" };

export function languageOf(path: string): string | undefined {
  const name = path.split("/").at(-1)?.toLowerCase() ?? "";
  const fits = ({ extensions = [], filenames = [] }: monaco.languages.ILanguageExtensionPoint): boolean =>
    extensions.some((ending) => name.endsWith(ending)) || filenames.some((known) => known.toLowerCase() === name);
  return monaco.languages.getLanguages().find(fits)?.id ?? FALLBACK_LANGUAGES[name.split(".").at(-1) ?? ""];
}

function applyTheme(): void {
  const rule = (token: string, variable: string): monaco.editor.ITokenThemeRule => ({
    token,
    foreground: resolveColour(variable).slice(1, 7),
  });

  monaco.editor.defineTheme("studio", {
    base: resolvedTheme.get() === "hermes-light" ? "vs" : "vs-dark",
    inherit: true,
    rules: [
      rule("keyword", "--code-keyword"),
      rule("string", "--code-string"),
      rule("number", "--code-constant"),
      rule("type", "--code-function"),
      rule("comment", "--theme-muted"),
    ],
    colors: {
      "editor.background": resolveColour("--theme-panel"),
      "editor.foreground": resolveColour("--theme-text"),
      "editorLineNumber.foreground": resolveColour("--theme-muted"),
      "editor.lineHighlightBorder": resolveColour("--theme-hover"),
      "editorWidget.background": resolveColour("--theme-card"),
    },
  });
  monaco.editor.setTheme("studio");
}

applyTheme();
// Wait a microtask, so that the document's root already has the new theme.
for (const store of [resolvedTheme, accent]) store.subscribe(() => queueMicrotask(applyTheme));
void document.fonts.load(`13px "JetBrains Mono Variable"`).then(() => monaco.editor.remeasureFonts());
