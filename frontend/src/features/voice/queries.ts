import { queryOptions } from "@tanstack/react-query";
import { api, call, type Schemas } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";

export type VoiceService = "dictation" | "speech";
/** Null if the browser does the work. */
export type AudioServer = Schemas["AudioServer"] | null | undefined;

export const voiceQuery = queryOptions({
  queryKey: ["voice"],
  queryFn: () => call(api.GET("/api/voice")),
  meta: refetchOn("voice."),
});
