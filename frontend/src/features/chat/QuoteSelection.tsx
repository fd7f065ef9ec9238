import { QuoteDownIcon } from "@hugeicons/core-free-icons";
import { type ReactNode, type RefObject, useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { hasKeyboard } from "~/lib/shortcuts";
import { quoteInComposer } from "./drafts";

const BUTTON_WIDTH = 104;
const BUTTON_HEIGHT = 40;

interface Selected {
  text: string;
  left: number;
  top: number;
}

/** The text that is selected inside one turn, and where its button goes within the scroller's frame. */
function selectedIn(scroller: HTMLElement): Selected | undefined {
  const selection = getSelection();
  const text = selection?.toString().trim();
  if (!selection || !text) return undefined;
  const range = selection.getRangeAt(0);
  // A triple click ends the range at the start of whatever follows, so only its start is checked.
  const start = range.startContainer instanceof Element ? range.startContainer : range.startContainer.parentElement;
  if (!start?.closest("article") || !scroller.contains(start)) return undefined;
  const frame = scroller.getBoundingClientRect();
  const box = range.getBoundingClientRect();
  if (box.bottom < frame.top || box.top > frame.bottom) return undefined;
  // A phone puts its own menu above the selection, and its handles just below.
  const top = hasKeyboard() ? box.top - BUTTON_HEIGHT : box.bottom + 24;
  return {
    text,
    left: Math.max(8, Math.min(box.left - frame.left, frame.width - BUTTON_WIDTH)),
    top: Math.max(0, Math.min(top - frame.top, frame.height - BUTTON_HEIGHT)),
  };
}

/** Offers to quote the text that is selected in the transcript. */
export function QuoteSelection({
  session,
  scroller,
}: {
  session: string;
  scroller: RefObject<HTMLElement | null>;
}): ReactNode {
  const { t } = useTranslation();
  const [selected, setSelected] = useState<Selected>();

  useEffect(() => {
    const listening = new AbortController();
    const { signal } = listening;
    // While the mouse still drags, a button under it would be selected too.
    let isDragging = false;
    const update = (): void => setSelected(scroller.current && !isDragging ? selectedIn(scroller.current) : undefined);
    const setDragging = (value: boolean) => (): void => {
      isDragging = value;
      update();
    };
    document.addEventListener("selectionchange", update, { signal });
    document.addEventListener("mouseup", setDragging(false), { signal });
    scroller.current?.addEventListener("mousedown", setDragging(true), { signal });
    scroller.current?.addEventListener("scroll", update, { signal, passive: true });
    return () => listening.abort();
  }, [scroller]);

  if (!selected) return null;
  const { text, ...position } = selected;

  return (
    <Button
      icon={QuoteDownIcon}
      style={position}
      className="absolute select-none shadow-2"
      onMouseDown={(event) => event.preventDefault()}
      onClick={() => {
        getSelection()?.removeAllRanges();
        quoteInComposer(session, text);
      }}
    >
      {t("chat.quote")}
    </Button>
  );
}
