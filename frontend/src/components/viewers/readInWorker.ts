import i18next from "i18next";
import type { WorkerReply } from "./officeWorker";

const TIMEOUT_MS = 30_000;

/** Has a worker read an Office file, so that a huge or malformed one cannot freeze the page. The worker is then ended. */
export function readInWorker<T>(worker: Worker, bytes: ArrayBuffer, signal: AbortSignal): Promise<T> {
  return new Promise<T>((resolve, reject) => {
    const fail = (failure: "tooLarge" | "unreadable" | "tooSlow"): void =>
      reject(new Error(i18next.t(`viewers.office.${failure}`)));
    worker.onmessage = ({ data }: MessageEvent<WorkerReply<T>>) =>
      "result" in data ? resolve(data.result) : fail(data.failure);
    worker.onerror = () => fail("unreadable");
    signal.addEventListener("abort", () => reject(signal.reason));
    setTimeout(() => fail("tooSlow"), TIMEOUT_MS);
    worker.postMessage(bytes, [bytes]);
  }).finally(() => worker.terminate());
}
