// Lets the palette start an action that a page owns, such as "New job". The page may still be loading.

import { useEffect, useEffectEvent } from "react";
import { createStore, useStore } from "~/lib/store";

/** The action's label. */
export const requestedAction = createStore<string | undefined>(undefined);

/** `actions` maps each label to what it does. */
export function useRequestedActions(actions: Record<string, () => void>): void {
  const requested = useStore(requestedAction);
  const run = useEffectEvent((label: string): void => {
    if (!actions[label]) return;
    requestedAction.set(undefined);
    actions[label]();
  });
  useEffect(() => {
    if (requested) run(requested);
  }, [requested]);
}
