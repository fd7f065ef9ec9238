// The text that is being read aloud. There is one at a time.

import i18next from "i18next";
import { reportFailure } from "~/components/ui/Toasts";
import { queryClient } from "~/lib/api/queries";
import { createStore } from "~/lib/store";
import { voiceQuery } from "./queries";

export const reading = createStore<{ id: string; control: AbortController; destination?: string } | undefined>(
  undefined,
);

export function stopReading(): void {
  reading.get()?.control.abort();
  reading.set(undefined);
}

export async function readAloud(id: string, markdown: string): Promise<void> {
  stopReading();
  const control = new AbortController();
  const { signal } = control;
  reading.set({ id, control });
  // Safari plays only an element that was loaded during the click.
  const audio = new Audio();
  audio.load();

  try {
    const [{ speak }, { speech }] = await Promise.all([import("./speaking"), queryClient.fetchQuery(voiceQuery)]);
    const onStart = (destination: string): void => reading.set({ id, control, destination });
    await speak({ markdown, server: speech.server, audio, signal, onStart });
  } catch (error) {
    if (!signal.aborted) reportFailure(i18next.t("voice.notRead"), error as Error);
  }
  if (!signal.aborted) stopReading();
}
