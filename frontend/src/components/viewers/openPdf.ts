// Sets PDF.js up to load nothing but the app's own files.

import { GlobalWorkerOptions, getDocument, type PDFDocumentLoadingTask } from "pdfjs-dist/legacy/build/pdf.mjs";
import workerUrl from "pdfjs-dist/legacy/build/pdf.worker.min.mjs?url";

GlobalWorkerOptions.workerSrc = workerUrl;

/** The character maps and symbol fonts that a PDF may use without embedding them. */
const DATA_URLS = import.meta.glob<string>(
  [
    "/node_modules/pdfjs-dist/cmaps/{Adobe-*-UCS2,Uni*-UCS2-?,Uni*-UTF16-?,GB*-EUC-?,90ms-RKSJ-?}.bcmap",
    "/node_modules/pdfjs-dist/standard_fonts/Foxit{Symbol,Dingbats}.pfb",
  ],
  { query: "?url", import: "default", eager: true, exhaustive: true },
);

class BundledData {
  async fetch({ filename }: { filename: string }): Promise<Uint8Array> {
    const url = Object.entries(DATA_URLS).find(([path]) => path.endsWith(`/${filename}`))?.[1];
    if (!url) throw new Error(`${filename} is not bundled`);
    return new Uint8Array(await (await fetch(url)).arrayBuffer());
  }
}

export function openPdf(bytes: ArrayBuffer): PDFDocumentLoadingTask {
  return getDocument({
    // The worker takes the buffer that it is given.
    data: bytes.slice(0),
    BinaryDataFactory: BundledData,
    useWorkerFetch: false,
    // The content security policy allows neither.
    isEvalSupported: false,
    useWasm: false,
  });
}
