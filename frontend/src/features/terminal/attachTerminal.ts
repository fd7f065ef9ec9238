// A terminal's WebSocket. It reconnects by itself, and the server replays the scrollback each time.

import type { Terminal } from "@xterm/xterm";
import { studioUrl } from "~/lib/api/client";
import { isRecord } from "~/lib/json";

const RETRY_MS = 1000;
const MAX_FRAME = 65_536;

/** Connects the terminal to its socket, and returns a function that disconnects it. */
export function attachTerminal(terminal: Terminal, id: string, setAttached: (attached: boolean) => void): () => void {
  let socket: WebSocket | undefined;
  let retry = 0;
  let replayBytesLeft = 0;

  const send = (data: string | Uint8Array<ArrayBuffer>): void => {
    if (socket?.readyState === WebSocket.OPEN) socket.send(data);
  };

  const sendSize = (): void => send(JSON.stringify({ resize: [terminal.cols, terminal.rows] }));

  const sendInput = (bytes: Uint8Array<ArrayBuffer>): void => {
    for (let start = 0; start < bytes.length; start += MAX_FRAME) send(bytes.subarray(start, start + MAX_FRAME));
  };

  const connect = (): void => {
    const connection = new WebSocket(studioUrl(`api/terminals/${id}/socket`).replace(/^http/, "ws"));
    connection.binaryType = "arraybuffer";
    socket = connection;
    connection.onopen = sendSize;
    connection.onclose = () => {
      setAttached(false);
      retry = window.setTimeout(connect, RETRY_MS);
    };
    connection.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
      if (typeof data !== "string") {
        return terminal.write(new Uint8Array(data), () => {
          if (socket !== connection) return;
          replayBytesLeft -= data.byteLength;
          send(JSON.stringify({ shown: data.byteLength }));
        });
      }
      const message: unknown = JSON.parse(data);
      if (!isRecord(message) || typeof message.replay !== "number") return;
      replayBytesLeft = message.replay;
      terminal.reset();
      setAttached(true);
    };
  };

  // Replayed scrollback can contain escape sequences that query the terminal. Its answers to them must not be sent as
  // input.
  terminal.onData((text) => {
    if (replayBytesLeft <= 0 || !text.startsWith("\x1b")) sendInput(new TextEncoder().encode(text));
  });
  terminal.onBinary((text) => sendInput(Uint8Array.from(text, (byte) => byte.charCodeAt(0))));
  terminal.onResize(sendSize);
  connect();

  return () => {
    clearTimeout(retry);
    if (!socket) return;
    socket.onclose = null;
    socket.onmessage = null;
    socket.close();
  };
}
