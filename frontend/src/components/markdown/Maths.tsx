import katex from "katex";
import "katex/dist/katex.min.css";
import { type ReactNode, useLayoutEffect, useRef } from "react";

/** KaTeX builds the nodes itself, with links and images off. What it cannot read is shown as it was written. */
export default function Maths({ formula, display }: { formula: string; display: boolean }): ReactNode {
  const containerRef = useRef<HTMLSpanElement>(null);
  useLayoutEffect(() => {
    if (!containerRef.current) return;
    try {
      katex.render(formula, containerRef.current, { displayMode: display, strict: false, maxSize: 20 });
    } catch {
      containerRef.current.textContent = formula;
    }
  }, [formula, display]);
  return (
    <span dir="ltr" ref={containerRef} className={display ? "block overflow-x-auto overflow-y-hidden" : undefined} />
  );
}
