import clsx from "clsx";
import { type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { revealHiddenChars } from "~/lib/hiddenChars";

interface Props {
  text: string;
  /** The text as formatted lines, if it is not plain. */
  children?: ReactNode;
}

/** Shows text that needs approval. If any of it does not fit, it says so and offers to show it all. */
export function ClampedText({ text, children }: Props): ReactNode {
  const { t } = useTranslation();
  const box = useRef<HTMLPreElement>(null);
  const [overflows, setOverflows] = useState(false);
  const [isOpen, setOpen] = useState(false);

  useLayoutEffect(() => {
    const element = box.current;
    if (!element) return;
    const measure = (): void => setOverflows(element.scrollHeight > element.clientHeight + 1);
    const observer = new ResizeObserver(measure);
    for (const watched of [element, ...element.children]) observer.observe(watched);
    measure();
    return () => observer.disconnect();
  }, []);

  const lines = text.split("\n").length;
  const characters = [...text].length;

  return (
    <div className="grid grid-cols-1 gap-2">
      <pre
        ref={box}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
        tabIndex={0}
        className={clsx(
          "wrap-anywhere overflow-y-auto whitespace-break-spaces rounded-lg border bg-bg p-3 text-[13px] leading-5",
          !isOpen && "max-h-[min(28dvh,24rem)]",
        )}
      >
        <div className={children ? "-mx-2" : undefined}>{children ?? revealHiddenChars(text)}</div>
      </pre>
      {overflows && (
        <div className="flex items-center gap-2">
          <p role="status" className="flex-1 font-medium text-warning text-xs">
            {t("approvals.outOfSight", { count: lines, characters })}
          </p>
          <Button data-show-all onClick={() => setOpen(true)}>
            {t("approvals.showAll")}
          </Button>
        </div>
      )}
    </div>
  );
}
