import { useQuery } from "@tanstack/react-query";
import i18next from "i18next";
import { useEffect, useRef, useState } from "react";
import { queryClient } from "~/lib/api/queries";
import { dictationDestination } from "./destination";
import type { Listening } from "./listening";
import { voiceQuery } from "./queries";

type State =
  | { phase: "idle" | "starting" | "transcribing" }
  | { phase: "listening"; stop: () => void; words?: string }
  | { phase: "failed"; error: Error; recording?: Blob };

export interface Dictation {
  state: State;
  /** Where the audio goes, as a sentence. Empty until that is known. */
  destination: string;
  start: () => void;
  /** Sends a recording again that could not be transcribed. */
  retry: (recording: Blob) => void;
  cancel: () => void;
}

export function useDictation(onText: (text: string) => void): Dictation {
  const [state, setState] = useState<State>({ phase: "idle" });
  const settings = useQuery(voiceQuery).data;
  const attempt = useRef<AbortController>(undefined);
  const deliver = useRef(onText);
  deliver.current = onText;
  useEffect(() => () => attempt.current?.abort(), []);

  const dictate = async (earlier?: Blob): Promise<void> => {
    attempt.current?.abort();
    attempt.current = new AbortController();
    const { signal } = attempt.current;
    let recording = earlier;

    const show = (next: State): void => {
      if (!signal.aborted) setState(next);
    };

    const listen = <T>({ result, stop }: Listening<T>): Promise<T> => {
      // It can be cancelled while the browser asks for the microphone.
      if (signal.aborted) stop();
      signal.addEventListener("abort", stop);
      show({ phase: "listening", stop });
      return result;
    };

    const hear = async (): Promise<string> => {
      if (!isSecureContext) throw new Error(i18next.t("voice.problems.insecure"));
      const [{ record, recognise, transcribe }, { dictation }] = await Promise.all([
        import("./listening"),
        queryClient.fetchQuery(voiceQuery),
      ]);
      signal.throwIfAborted();
      if (!recording && !dictation.server) {
        const showWords = (words: string): void =>
          setState((now) => (now.phase === "listening" ? { ...now, words } : now));
        return listen(recognise(showWords));
      }
      recording ??= await listen(await record());
      signal.throwIfAborted();
      show({ phase: "transcribing" });
      return recording.size > 0 ? transcribe(recording, signal) : "";
    };

    show({ phase: earlier ? "transcribing" : "starting" });
    try {
      const text = (await hear()).trim();
      if (text && !signal.aborted) deliver.current(text);
      show(text ? { phase: "idle" } : { phase: "failed", error: new Error(i18next.t("voice.problems.nothingHeard")) });
    } catch (error) {
      show({ phase: "failed", error: error as Error, recording });
    }
  };

  return {
    state,
    destination: settings ? dictationDestination(settings.dictation.server) : "",
    start: () => void dictate(),
    retry: (recording) => void dictate(recording),
    cancel: () => {
      attempt.current?.abort();
      setState({ phase: "idle" });
    },
  };
}
