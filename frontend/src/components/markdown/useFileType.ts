import { useQuery } from "@tanstack/react-query";
import { studioUrl } from "~/lib/api/client";

export function sessionFileUrl(sessionKey: string, path: string): string {
  return studioUrl(`api/sessions/${encodeURIComponent(sessionKey)}/file?${new URLSearchParams({ path })}`);
}

/** The media type of the file at an address. It is null if there is no such file, and undefined until that is known. */
export function useFileType(href: string, sessionKey: string | undefined, enabled = true): string | null | undefined {
  return useQuery({
    queryKey: ["agent-file", href],
    queryFn: async () => {
      const reply = await fetch(href, { method: "HEAD" });
      return reply.ok ? reply.headers.get("content-type") : null;
    },
    enabled,
    meta: {
      follows: (event) =>
        event.type === "undo.finished" || (event.type === "changes.counted" && event.sessionKey === sessionKey),
    },
  }).data;
}
