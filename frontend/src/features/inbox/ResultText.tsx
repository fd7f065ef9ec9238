import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Markdown, SessionContext } from "~/components/markdown/Markdown";
import { FormError } from "~/components/ui/Fields";
import { api, call } from "~/lib/api/client";
import { preview } from "./itemText";
import type { InboxItem } from "./queries";

async function fetchWholeText({ jobRunId, dispatchId, work }: InboxItem): Promise<string | null> {
  if (jobRunId) {
    const { runs } = await call(api.GET("/api/hermes-runs", { params: { query: { jobId: work?.id, limit: 25 } } }));
    return runs.find(({ id }) => id === jobRunId)?.output ?? null;
  }
  if (!dispatchId) return null;
  return (await call(api.GET("/api/dispatches/{id}", { params: { path: { id: dispatchId } } }))).dispatch.summary;
}

/** A result: two lines of it, or all of it. The inbox lists only its start, so the rest is fetched. */
export function ResultText({ item, isOpen }: { item: InboxItem; isOpen: boolean }): ReactNode {
  const { data: whole, error } = useQuery({
    queryKey: ["inbox", "text", item.id],
    queryFn: () => fetchWholeText(item),
    enabled: isOpen && !!item.text?.endsWith("…"),
  });

  if (!item.text) return null;
  if (!isOpen) return <p className="wrap-anywhere line-clamp-2 text-muted">{preview(item.text)}</p>;
  return (
    <SessionContext value={item.sessionKey}>
      <Markdown text={whole || item.text} streaming={false} />
      <FormError>{error?.message}</FormError>
    </SessionContext>
  );
}
