import { type ReactNode, type RefObject, useEffect, useEffectEvent, useRef } from "react";

interface Props {
  scroller: RefObject<HTMLElement | null>;
  /** It is called when this comes within a screen or so of the view, and again whenever it has been away. */
  onNear: (() => unknown) | false;
  children: ReactNode;
}

/** The end of a list that loads as it is scrolled. */
export function NearEdge({ scroller, onNear, children }: Props): ReactNode {
  const [edge, isListening] = [useRef<HTMLDivElement>(null), !!onNear];
  const reached = useEffectEvent(() => (onNear ? onNear() : undefined));
  useEffect(() => {
    if (!isListening || !edge.current) return undefined;
    const options = { root: scroller.current, rootMargin: "1000px" };
    const observer = new IntersectionObserver((seen) => seen.at(-1)?.isIntersecting && reached(), options);
    observer.observe(edge.current);
    return () => observer.disconnect();
  }, [isListening, edge, scroller]);
  return (
    <div ref={edge} className="grid justify-center [overflow-anchor:none]">
      {children}
    </div>
  );
}
