// Sentences that say where speech and text go.

import i18next from "i18next";
import type { AudioServer } from "./queries";

export function hostOf(url: string): string {
  return URL.canParse(url) ? new URL(url).host : url;
}

export function dictationDestination(server: AudioServer): string {
  return server ? i18next.t("voice.recordingGoesTo", { host: hostOf(server.url) }) : i18next.t("voice.browserHears");
}

/** `voice` is the browser's voice, once one has been chosen for a text. */
export function speechDestination(server: AudioServer, voice?: SpeechSynthesisVoice): string {
  if (server) return i18next.t("voice.textGoesTo", { host: hostOf(server.url) });
  if (!voice) return i18next.t("voice.browserReads");
  return i18next.t(voice.localService ? "voice.localVoice" : "voice.onlineVoice");
}
