// The part of a chat's address, after `#`, that opens a step of the turn that `?turn=` names.

import type { Schemas } from "./api/client";

/** `call` is a call's id, or a tool's name for all of that tool's calls in the message. */
export function stepAnchor(message: number | string, call: string): string {
  return `step-${message}-${call}`;
}

/** Undefined if the hit is not in a step. */
export function stepAnchorOfHit({ messageId, tool }: Schemas["SearchResult"]): string | undefined {
  return tool ? stepAnchor(messageId.slice(messageId.lastIndexOf(".") + 1), tool) : undefined;
}
