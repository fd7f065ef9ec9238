import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { QueryState } from "~/components/ui/QueryState";
import type { ViewedFile } from "./folderFiles";
import { readInWorker } from "./readInWorker";
import { useContent } from "./useContent";
import { ViewerNote } from "./ViewerParts";

const HEAD = `<!doctype html><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
  html { background: white; color: black; font: 15px/1.6 system-ui, sans-serif; overflow-wrap: anywhere }
  body { max-width: 44rem; margin: auto; padding: 1rem 1.5rem }
  img { max-width: 100% }
  table { border-collapse: collapse }
  td, th { border: 1px solid silver; padding: 0 0.5rem }
</style>`;

async function readDocument(bytes: ArrayBuffer, signal: AbortSignal): Promise<string> {
  const worker = new Worker(new URL("./word.worker.ts", import.meta.url), { type: "module" });
  const { body } = new DOMParser().parseFromString(await readInWorker<string>(worker, bytes, signal), "text/html");
  // A relative link would lead the frame into Studio's own API.
  for (const link of body.querySelectorAll("a[href]")) {
    link.setAttribute("title", link.getAttribute("href") ?? "");
    link.removeAttribute("href");
  }
  return HEAD + body.innerHTML;
}

export default function WordViewer({ file }: { file: ViewedFile }): ReactNode {
  const { t } = useTranslation();
  return (
    <QueryState query={useContent(file, readDocument)}>
      {(html) => (
        <>
          <ViewerNote>{t("viewers.simplified")}</ViewerNote>
          <iframe title={file.path} sandbox="" srcDoc={html} className="min-h-0 w-full flex-1" />
        </>
      )}
    </QueryState>
  );
}
