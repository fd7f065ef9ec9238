import { type PDFDocumentProxy, type RenderTask, TextLayer } from "pdfjs-dist/legacy/build/pdf.mjs";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { FormError } from "~/components/ui/Fields";
import "./pdfText.css";

const MAX_CANVAS_SIDE = 4096;
const A4_RATIO = 210 / 297;

/** A page that is drawn only while it is near the screen, as a canvas takes megabytes. */
export function PdfPage({ pdf, number }: { pdf: PDFDocumentProxy; number: number }): ReactNode {
  const { t } = useTranslation();
  const sheet = useRef<HTMLDivElement>(null);
  const [isNear, setNear] = useState(false);
  const [width, setWidth] = useState(0);
  const [ratio, setRatio] = useState(A4_RATIO);
  const [error, setError] = useState<string>();

  useEffect(() => {
    const element = sheet.current;
    if (!element) return;
    const options = { root: element.closest("[tabindex]"), rootMargin: "100% 0px" };
    const nearness = new IntersectionObserver((entries) => setNear(!!entries.at(-1)?.isIntersecting), options);
    const size = new ResizeObserver(() => setWidth(element.clientWidth));
    nearness.observe(element);
    size.observe(element);
    return () => {
      nearness.disconnect();
      size.disconnect();
    };
  }, []);

  useEffect(() => {
    const element = sheet.current;
    if (!element || !isNear || width === 0) return;
    let isCurrent = true;
    let drawing: RenderTask | undefined;

    const draw = async (): Promise<void> => {
      const page = await pdf.getPage(number);
      if (!isCurrent) return;
      const natural = page.getViewport({ scale: 1 });
      const scale = width / natural.width;
      const viewport = page.getViewport({
        scale: Math.min(scale * devicePixelRatio, MAX_CANVAS_SIDE / Math.max(natural.width, natural.height)),
      });
      const canvas = Object.assign(document.createElement("canvas"), { className: "absolute size-full" });
      Object.assign(canvas, { width: viewport.width, height: viewport.height });
      const container = Object.assign(document.createElement("div"), { className: "pdf-text" });
      container.style.setProperty("--total-scale-factor", String(scale));
      setRatio(natural.width / natural.height);
      setError(undefined);
      element.replaceChildren(canvas, container);
      drawing = page.render({ canvas, viewport });
      await drawing.promise;
      const textContentSource = page.streamTextContent();
      await new TextLayer({ textContentSource, container, viewport: page.getViewport({ scale }) }).render();
    };

    draw().catch((failure: Error) => isCurrent && setError(failure.message));
    return () => {
      isCurrent = false;
      drawing?.cancel();
      element.replaceChildren();
    };
  }, [pdf, number, isNear, width]);

  return (
    <figure className="grid grid-cols-1 gap-1">
      <div ref={sheet} style={{ aspectRatio: ratio }} className="relative bg-[white] shadow-1" />
      <FormError>{error}</FormError>
      <figcaption className="text-center text-muted text-xs">
        {t("viewers.page", { number, pages: pdf.numPages })}
      </figcaption>
    </figure>
  );
}
