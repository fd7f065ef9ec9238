import { FitToScreenIcon, SearchAddIcon, SearchMinusIcon } from "@hugeicons/core-free-icons";
import clsx from "clsx";
import { select } from "d3-selection";
import { type D3ZoomEvent, type ZoomBehavior, zoom, zoomIdentity, zoomTransform } from "d3-zoom";
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { IconButton } from "~/components/ui/Button";
import { formatPercent } from "~/lib/format";

const MAX_SCALE = 16;
const ZOOM_STEP = 1.5;
const PAN_STEP = 60;

/** A plain wheel scrolls the page, and so does one finger until the picture is enlarged. */
function isMeantForPicture(this: HTMLElement, event: MouseEvent | TouchEvent): boolean {
  if (event.type === "wheel") return event.ctrlKey || event.metaKey;
  if ("touches" in event) return event.touches.length > 1 || zoomTransform(this).k > 1;
  return !event.button;
}

function createZoom(): ZoomBehavior<HTMLElement, unknown> {
  return zoom<HTMLElement, unknown>()
    .scaleExtent([1, MAX_SCALE])
    .duration(0)
    .filter(isMeantForPicture)
    .wheelDelta(({ deltaY }: WheelEvent) => Math.max(-0.4, Math.min(0.4, -deltaY * 0.02)))
    .constrain(({ x, y, k }, [, [width, height]]) => {
      const inFrame = (offset: number, size: number): number => Math.min(0, Math.max(size * (1 - k), offset));
      return zoomIdentity.translate(inFrame(x, width), inFrame(y, height)).scale(k);
    });
}

interface Props {
  src: string;
  alt: string;
  width: number;
  height: number;
}

/** A picture that zooms and pans by its buttons, the keyboard, the mouse and touch. */
export function ZoomableImage({ alt, ...image }: Props): ReactNode {
  const { t } = useTranslation();
  const frame = useRef<HTMLElement>(null);
  const [behaviour] = useState(createZoom);
  const [{ x, y, k }, setTransform] = useState(zoomIdentity);

  useEffect(() => {
    if (!frame.current) return undefined;
    behaviour.on("zoom", ({ transform }: D3ZoomEvent<HTMLElement, unknown>) => setTransform(transform));
    const selection = select(frame.current).call(behaviour);
    return () => void selection.on(".zoom", null);
  }, [behaviour]);

  const scale = (by: number) => (): void => {
    if (frame.current) behaviour.scaleBy(select(frame.current), by);
  };
  const pan = (right: number, down: number) => (): void => {
    if (frame.current) behaviour.translateBy(select(frame.current), (-right * PAN_STEP) / k, (-down * PAN_STEP) / k);
  };
  const zoomIn = scale(ZOOM_STEP);
  const zoomOut = scale(1 / ZOOM_STEP);
  const fit = scale(1 / MAX_SCALE);

  const onKeyDown = (event: KeyboardEvent): void => {
    const arrows = { ArrowLeft: pan(-1, 0), ArrowRight: pan(1, 0), ArrowUp: pan(0, -1), ArrowDown: pan(0, 1) };
    const keys: Record<string, () => void> = { "+": zoomIn, "=": zoomIn, "-": zoomOut, 0: fit, ...(k > 1 && arrows) };
    const handler = !event.ctrlKey && !event.metaKey && !event.altKey && keys[event.key];
    if (!handler) return;
    event.preventDefault();
    handler();
  };

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it hears the keys of the picture and the buttons inside
    <div dir="ltr" onKeyDown={onKeyDown}>
      <div className="flex items-center border-line-subtle border-b pl-3 text-muted text-xs">
        <span className="min-w-0 flex-1 truncate">{alt}</span>
        {k > 1 && <span className="px-2 font-mono">{formatPercent(Math.round(k * 100) / 100)}</span>}
        <IconButton icon={SearchMinusIcon} label={t("markdown.zoomOut")} onClick={zoomOut} />
        <IconButton icon={SearchAddIcon} label={t("markdown.zoomIn")} onClick={zoomIn} />
        <IconButton icon={FitToScreenIcon} label={t("markdown.zoomToFit")} onClick={fit} />
      </div>
      <section
        ref={frame}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it zooms and pans, so the keyboard must reach it
        tabIndex={0}
        aria-label={t("markdown.zoomKeys")}
        className={clsx("overflow-hidden -outline-offset-2", k > 1 ? "cursor-grab touch-none" : "touch-pan-y")}
      >
        <div
          className="grid min-h-48 origin-top-left grid-cols-1 place-items-center p-3"
          style={{ transform: `translate(${x}px, ${y}px) scale(${k})` }}
        >
          <img {...image} alt={alt} draggable={false} className="h-auto max-h-[70dvh] max-w-full object-contain" />
        </div>
      </section>
    </div>
  );
}
