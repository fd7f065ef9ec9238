// The two ways to speak a text: through a server, and with the browser's own voices.

import i18next from "i18next";
import { api, call } from "~/lib/api/client";
import { speechDestination } from "./destination";
import type { AudioServer } from "./queries";
import { inPieces, spokenText } from "./spokenText";

/** A server takes 4096 characters, but a shorter piece is ready before the one before it ends. */
const SERVER_PIECE = 1000;
/** Chrome's online voices fall silent after about 15 seconds. */
const SHORT_PIECE = 200;
const VOICES_WAIT_MS = 1500;

async function play(audio: HTMLAudioElement, sound: Blob, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  audio.src = URL.createObjectURL(sound);
  await new Promise((resolve, reject) => {
    audio.onended = resolve;
    audio.onerror = () => reject(new Error(i18next.t("voice.problems.unplayable")));
    signal.addEventListener("abort", resolve);
    audio.play().catch(reject);
  }).finally(() => {
    audio.pause();
    URL.revokeObjectURL(audio.src);
  });
}

async function speakThroughServer(text: string, audio: HTMLAudioElement, signal: AbortSignal): Promise<void> {
  let playing = Promise.resolve();
  for (const piece of inPieces(text, SERVER_PIECE, SHORT_PIECE)) {
    // The next piece is fetched while this one plays.
    const fetching = call(api.POST("/api/voice/speak", { body: { text: piece }, parseAs: "blob", signal }));
    const [sound] = await Promise.all([fetching, playing]);
    playing = play(audio, sound, signal);
  }
  await playing;
}

const SCRIPTS = { ja: /[\p{sc=Hiragana}\p{sc=Katakana}]/gu, ko: /\p{sc=Hangul}/gu, zh: /\p{sc=Han}/gu };

/** A voice in the text's language, as far as its script tells. One on this device is preferred. */
async function browserVoice(text: string): Promise<SpeechSynthesisVoice> {
  if (window.speechSynthesis?.getVoices().length === 0) {
    await new Promise((resolve) => {
      speechSynthesis.addEventListener("voiceschanged", resolve, { once: true });
      setTimeout(resolve, VOICES_WAIT_MS);
    });
  }
  const voices = window.speechSynthesis?.getVoices() ?? [];
  const byScript = Object.entries(SCRIPTS).find(
    ([, script]) => (text.match(script)?.length ?? 0) > text.length / 10,
  )?.[0];
  const own = navigator.language.slice(0, 2);
  const language = byScript ?? (own in SCRIPTS ? "en" : own);
  const rank = (voice: SpeechSynthesisVoice): number =>
    4 * Number(voice.lang.startsWith(language)) + 2 * Number(voice.localService) + Number(voice.default);
  const [best] = voices.toSorted((a, b) => rank(b) - rank(a));
  if (!best) throw new Error(i18next.t("voice.problems.noVoices"));
  return best;
}

async function speakInBrowser(text: string, voice: SpeechSynthesisVoice, signal: AbortSignal): Promise<void> {
  signal.addEventListener("abort", () => speechSynthesis.cancel());
  for (const piece of inPieces(text, SHORT_PIECE)) {
    signal.throwIfAborted();
    await new Promise((resolve, reject) => {
      const utterance = new SpeechSynthesisUtterance(piece);
      utterance.voice = voice;
      utterance.lang = voice.lang;
      utterance.onend = resolve;
      utterance.onerror = ({ error }) => reject(new Error(i18next.t("voice.problems.other", { name: error })));
      speechSynthesis.speak(utterance);
    });
  }
}

interface Request {
  markdown: string;
  server: AudioServer;
  audio: HTMLAudioElement;
  signal: AbortSignal;
  /** Called with where the text goes, before any of it does. */
  onStart: (destination: string) => void;
}

export async function speak({ markdown, server, audio, signal, onStart }: Request): Promise<void> {
  const text = spokenText(markdown);
  if (!text) throw new Error(i18next.t("voice.problems.nothingToRead"));
  const voice = server ? undefined : await browserVoice(text);
  signal.throwIfAborted();
  onStart(speechDestination(server, voice));
  await (voice ? speakInBrowser(text, voice, signal) : speakThroughServer(text, audio, signal));
}
