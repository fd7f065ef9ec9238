// The worker's side of reading an Office file.

import { unzipSync, zipSync } from "fflate";

const MAX_UNPACKED_BYTES = 200 << 20;

export type WorkerReply<T> = { result: T } | { failure: "tooLarge" | "unreadable" };

/**
 * The same archive without compression, or undefined if it unpacks to too much. A reader would otherwise unpack it in
 * a worker made from a blob, which the content security policy forbids.
 */
function unpacked(bytes: ArrayBuffer): ArrayBuffer | undefined {
  let total = 0;
  const files = unzipSync(new Uint8Array(bytes), {
    filter: ({ originalSize }) => {
      total += originalSize;
      return total <= MAX_UNPACKED_BYTES;
    },
  });
  return total > MAX_UNPACKED_BYTES ? undefined : (zipSync(files, { level: 0 }).buffer as ArrayBuffer);
}

export function answerWith<T>(read: (archive: ArrayBuffer) => Promise<T>): void {
  const reply = (message: WorkerReply<T>): void => postMessage(message);
  addEventListener("message", async ({ data }: MessageEvent<ArrayBuffer>) => {
    try {
      const archive = unpacked(data);
      reply(archive ? { result: await read(archive) } : { failure: "tooLarge" });
    } catch (error) {
      console.warn(error);
      reply({ failure: "unreadable" });
    }
  });
}
