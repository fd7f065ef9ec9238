// One terminal in xterm.js. It attaches again by itself, and is given the scrollback each time.

import { FitAddon } from "@xterm/addon-fit";
import { Terminal } from "@xterm/xterm";
import "@xterm/xterm/css/xterm.css";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { copy } from "~/components/CopyButton";
import { address } from "~/lib/api";
import { shownTheme } from "~/lib/appearance";
import { colour, MONO } from "~/lib/colours";
import { isRecord } from "~/lib/json";
import { usePreferences } from "~/lib/preferences";
import { useStore } from "~/lib/store";

const RETRY_MS = 1000;
const MAX_FRAME = 65_536;

/** Gives the way to let go. */
function attach(terminal: Terminal, id: string, setAttached: (attached: boolean) => void): () => void {
  let [socket, retry, replaying]: [WebSocket | undefined, number, number] = [undefined, 0, 0];
  const send = (data: string | Uint8Array<ArrayBuffer>): void =>
    void (socket?.readyState === WebSocket.OPEN && socket.send(data));
  const tellSize = (): void => send(JSON.stringify({ resize: [terminal.cols, terminal.rows] }));
  const type = (bytes: Uint8Array<ArrayBuffer>): void => {
    for (let start = 0; start < bytes.length; start += MAX_FRAME) send(bytes.subarray(start, start + MAX_FRAME));
  };
  const connect = (): void => {
    const own = Object.assign(new WebSocket(address(`api/terminals/${id}/socket`).replace(/^http/, "ws")), {
      binaryType: "arraybuffer",
    });
    socket = own;
    own.onopen = tellSize;
    own.onclose = () => {
      setAttached(false);
      retry = window.setTimeout(connect, RETRY_MS);
    };
    own.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
      if (typeof data !== "string") {
        return terminal.write(new Uint8Array(data), () => {
          if (socket !== own) return;
          replaying -= data.byteLength;
          send(JSON.stringify({ shown: data.byteLength }));
        });
      }
      const told: unknown = JSON.parse(data);
      if (!isRecord(told) || typeof told.replay !== "number") return;
      replaying = told.replay;
      terminal.reset();
      setAttached(true);
    };
  };
  // The scrollback holds old questions to the terminal, whose answers must not be typed now.
  terminal.onData((text) => (replaying <= 0 || !text.startsWith("\x1b")) && type(new TextEncoder().encode(text)));
  terminal.onBinary((text) => type(Uint8Array.from(text, (byte) => byte.charCodeAt(0))));
  terminal.onResize(tellSize);
  connect();
  return () => {
    clearTimeout(retry);
    Object.assign(socket ?? {}, { onclose: null, onmessage: null });
    socket?.close();
  };
}

/** False for the keys that are not the program's. */
function passes(terminal: Terminal, event: KeyboardEvent): boolean {
  if (event.defaultPrevented) return false;
  if (!event.ctrlKey || !event.shiftKey) return true;
  if (event.code === "KeyC" && event.type === "keydown") {
    event.preventDefault();
    if (terminal.hasSelection()) void copy(terminal.getSelection());
  }
  // The browser itself pastes.
  return !["KeyC", "KeyV"].includes(event.code);
}

export default function Screen({ id }: { id: string }): ReactNode {
  const { t } = useTranslation();
  const frame = useRef<HTMLDivElement>(null);
  const [attached, setAttached] = useState(true);
  const [{ editorFontSize: fontSize }, theme] = [usePreferences(), useStore(shownTheme)];
  useEffect(() => {
    if (!frame.current || !theme) return;
    const [background, foreground] = [colour("--theme-panel"), colour("--theme-text")];
    const terminal = new Terminal({
      fontFamily: MONO,
      fontSize,
      scrollback: 10_000,
      minimumContrastRatio: 4.5,
      theme: { background, foreground, cursor: foreground, selectionBackground: colour("--theme-accent-border") },
    });
    const fitting = new FitAddon();
    terminal.loadAddon(fitting);
    terminal.attachCustomKeyEventHandler((event) => passes(terminal, event));
    terminal.open(frame.current);
    fitting.fit();
    terminal.focus();
    const [detach, resizing] = [attach(terminal, id, setAttached), new ResizeObserver(() => fitting.fit())];
    resizing.observe(frame.current);
    return () => {
      resizing.disconnect();
      detach();
      terminal.dispose();
    };
  }, [id, fontSize, theme]);
  return (
    <div className="relative min-h-0 flex-1 bg-panel">
      <div ref={frame} className="absolute inset-2 overflow-hidden" />
      {!attached && (
        <p role="status" className="absolute top-2 right-6 rounded-lg border bg-card px-2 py-1 text-warning">
          {t("terminal.reattaching")}
        </p>
      )}
    </div>
  );
}
