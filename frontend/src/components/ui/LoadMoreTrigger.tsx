import { type ReactNode, type RefObject, useEffect, useEffectEvent, useRef } from "react";

interface Props {
  scroller: RefObject<HTMLElement | null>;
  /** Called each time the trigger comes within about a screen of the viewport. `false` turns it off. */
  onNear: (() => unknown) | false;
  children: ReactNode;
}

/** Placed at the end of a list, it loads more items as the user scrolls near. */
export function LoadMoreTrigger({ scroller, onNear, children }: Props): ReactNode {
  const trigger = useRef<HTMLDivElement>(null);
  const isListening = !!onNear;
  const reached = useEffectEvent(() => (onNear ? onNear() : undefined));
  useEffect(() => {
    if (!isListening || !trigger.current) return undefined;
    const options = { root: scroller.current, rootMargin: "1000px" };
    const observer = new IntersectionObserver((entries) => {
      if (entries.at(-1)?.isIntersecting) reached();
    }, options);
    observer.observe(trigger.current);
    return () => observer.disconnect();
  }, [isListening, scroller]);
  return (
    <div ref={trigger} className="grid justify-center [overflow-anchor:none]">
      {children}
    </div>
  );
}
