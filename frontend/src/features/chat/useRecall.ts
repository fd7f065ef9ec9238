import { useInfiniteQuery } from "@tanstack/react-query";
import { useRef } from "react";
import { turnsQuery } from "./queries";

/**
 * Steps through the messages that were sent in a chat. Given the composer's field and a step, the function returns the
 * text to show, or undefined if the key should move the caret as usual.
 */
export function useRecall(session: string): (field: HTMLTextAreaElement, by: 1 | -1) => string | undefined {
  const turns = useInfiniteQuery(turnsQuery(session)).data ?? [];
  const recalled = useRef<string>(undefined);

  return ({ value, selectionStart }, by) => {
    const sent = turns.flatMap(({ run, room, text, steers }) =>
      run.summaryThrough ? [] : [room?.isHandedOver ? "" : text, ...steers.map((steer) => steer.text)],
    );
    // A field turns every line ending into `\n`.
    const newestFirst = [...new Set(["", ...sent.toReversed().map((text) => text.replace(/\r\n?/g, "\n"))])];
    const isUntouched = value === recalled.current && selectionStart === value.length;
    if (value && !isUntouched) return undefined;
    const next = newestFirst[newestFirst.indexOf(value) + by];
    recalled.current = next ?? recalled.current;
    return next;
  };
}
