// One terminal, drawn by xterm.js.

import { FitAddon } from "@xterm/addon-fit";
import { Terminal } from "@xterm/xterm";
import "@xterm/xterm/css/xterm.css";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { copy } from "~/components/ui/CopyButton";
import { resolvedTheme } from "~/lib/appearance";
import { MONO_FONT, resolveColour } from "~/lib/colours";
import { usePreferences } from "~/lib/preferences";
import { useStore } from "~/lib/store";
import { attachTerminal } from "./attachTerminal";

/** Returns false for the keys that Studio or the browser handles: shortcuts, copy and paste. */
function isForTerminal(terminal: Terminal, event: KeyboardEvent): boolean {
  if (event.defaultPrevented) return false;
  if (!event.ctrlKey || !event.shiftKey) return true;
  if (event.code === "KeyC" && event.type === "keydown") {
    event.preventDefault();
    if (terminal.hasSelection()) void copy(terminal.getSelection());
  }
  // The browser itself pastes.
  return !["KeyC", "KeyV"].includes(event.code);
}

export default function TerminalView({ id }: { id: string }): ReactNode {
  const { t } = useTranslation();
  const containerRef = useRef<HTMLDivElement>(null);
  const [attached, setAttached] = useState(true);
  const { editorFontSize: fontSize } = usePreferences();
  const theme = useStore(resolvedTheme);

  useEffect(() => {
    if (!containerRef.current || !theme) return;
    const background = resolveColour("--theme-panel");
    const foreground = resolveColour("--theme-text");

    const terminal = new Terminal({
      fontFamily: MONO_FONT,
      fontSize,
      scrollback: 10_000,
      minimumContrastRatio: 4.5,
      theme: {
        background,
        foreground,
        cursor: foreground,
        selectionBackground: resolveColour("--theme-accent-border"),
      },
    });

    const fitting = new FitAddon();
    terminal.loadAddon(fitting);
    terminal.attachCustomKeyEventHandler((event) => isForTerminal(terminal, event));
    terminal.open(containerRef.current);
    fitting.fit();
    terminal.focus();
    const detach = attachTerminal(terminal, id, setAttached);
    const resizing = new ResizeObserver(() => fitting.fit());
    resizing.observe(containerRef.current);

    return () => {
      resizing.disconnect();
      detach();
      terminal.dispose();
    };
  }, [id, fontSize, theme]);

  return (
    <div className="relative min-h-0 flex-1 bg-panel">
      <div ref={containerRef} className="absolute inset-2 overflow-hidden" />
      {!attached && (
        <p role="status" className="absolute top-2 right-6 rounded-lg border bg-card px-2 py-1 text-warning">
          {t("terminal.reattaching")}
        </p>
      )}
    </div>
  );
}
