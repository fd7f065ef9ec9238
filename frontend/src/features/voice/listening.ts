// The two ways to take in speech: recording it for a server, and the browser's own recognition.

import i18next from "i18next";
import { api, call } from "~/lib/api/client";

export interface Listening<T> {
  /** Settles once the microphone is off again. */
  result: Promise<T>;
  stop: () => void;
}

/** Ten minutes stay under the 25 MB that a server takes. */
const MAX_RECORDING_MS = 600_000;

const PROBLEMS = {
  NotAllowedError: "refused",
  SecurityError: "refused",
  NotFoundError: "noMicrophone",
  NotReadableError: "microphoneBusy",
  "not-allowed": "refused",
  "audio-capture": "noMicrophone",
  "no-speech": "nothingHeard",
  network: "recognitionOffline",
  "service-not-allowed": "noRecognition",
  "language-not-supported": "noRecognition",
} as const;

function problemNamed(name: string): Error {
  const known = Object.entries(PROBLEMS).find(([other]) => other === name)?.[1];
  return new Error(known ? i18next.t(`voice.problems.${known}`) : i18next.t("voice.problems.other", { name }));
}

export async function record(): Promise<Listening<Blob>> {
  const stream = await navigator.mediaDevices.getUserMedia({ audio: true }).catch(({ name }: Error) => {
    throw problemNamed(name);
  });
  const recorder = new MediaRecorder(stream);
  const parts: Blob[] = [];
  const stop = (): void => recorder.stop();
  const limit = setTimeout(stop, MAX_RECORDING_MS);
  recorder.ondataavailable = ({ data }) => parts.push(data);

  const result = new Promise<Blob>((resolve) => {
    recorder.onstop = () => {
      clearTimeout(limit);
      for (const track of stream.getTracks()) track.stop();
      resolve(new Blob(parts, { type: parts[0]?.type }));
    };
  });
  recorder.start();
  return { result, stop };
}

export async function transcribe(recording: Blob, signal: AbortSignal): Promise<string> {
  const headers = { "Content-Type": recording.type };
  return (await call(api.POST("/api/voice/transcribe", { headers, body: "", bodySerializer: () => recording, signal })))
    .text;
}

/** TypeScript's DOM types lack it, because not every browser has it. */
interface Recognition {
  lang: string;
  continuous: boolean;
  interimResults: boolean;
  onresult: (event: { results: SpeechRecognitionResultList }) => void;
  onerror: (event: { error: string }) => void;
  onend: () => void;
  start: () => void;
  stop: () => void;
}

export function recognise(onWords: (soFar: string) => void): Listening<string> {
  const browser = window as Partial<Record<"SpeechRecognition" | "webkitSpeechRecognition", new () => Recognition>>;
  const BrowserRecognition = browser.SpeechRecognition ?? browser.webkitSpeechRecognition;
  if (!BrowserRecognition) throw new Error(i18next.t("voice.problems.noRecognition"));
  const recognition = new BrowserRecognition();
  // The browser's own setting names the region too.
  recognition.lang = navigator.language.startsWith(i18next.language) ? navigator.language : i18next.language;
  recognition.continuous = true;
  recognition.interimResults = true;

  let words = "";
  recognition.onresult = ({ results }) => {
    words = Array.from(results, (result) => result[0]?.transcript ?? "").join("");
    onWords(words);
  };
  const result = new Promise<string>((resolve, reject) => {
    // What was understood before a failure is kept.
    recognition.onerror = ({ error }) => (words ? resolve(words) : reject(problemNamed(error)));
    recognition.onend = () => resolve(words);
  });
  recognition.start();
  return { result, stop: () => recognition.stop() };
}
