import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { CopyButton } from "~/components/ui/CopyButton";
import { Checkbox, FormError, Labelled, Select, TextField } from "~/components/ui/Fields";
import { QueryState } from "~/components/ui/QueryState";
import { WideDialog } from "~/components/ui/WideDialog";
import { api, call } from "~/lib/api/client";
import { sharingQuery } from "~/lib/sharing";
import { LinkList } from "./LinkList";
import { SnapshotView } from "./SnapshotView";

const LIFETIMES_IN_DAYS = [
  ["day", 1],
  ["week", 7],
  ["month", 30],
  ["year", 365],
] as const;
const DAY_MS = 86_400_000;

/** Makes a read-only link, beside a preview of what it will show. */
export function LinkDialog({ sessionKey: key, onClose }: { sessionKey: string; onClose: () => void }): ReactNode {
  const { t } = useTranslation();
  const [toolOutput, setToolOutput] = useState(false);
  const [days, setDays] = useState(7);
  const sharing = useQuery({ ...sharingQuery(key), staleTime: 0 });
  // It does not follow the chat, so the link holds nothing that arrived after the preview was read.
  const preview = useQuery({
    queryKey: ["snapshot", key, toolOutput],
    queryFn: () => call(api.GET("/api/sessions/{key}/snapshot", { params: { path: { key }, query: { toolOutput } } })),
    gcTime: 0,
  });
  const create = useMutation({
    mutationFn: () => {
      const body = { at: preview.data?.at, toolOutput, expiresAt: Date.now() + days * DAY_MS };
      return call(api.POST("/api/sessions/{key}/links", { params: { path: { key } }, body }));
    },
    gcTime: 0,
  });
  const created = sharing.data?.links.some(({ id }) => id === create.data?.link.id) ? create.data : undefined;

  return (
    <WideDialog label={t("links.title")} onClose={onClose}>
      <div className="grid grid-cols-1 items-start gap-6 lg:grid-cols-[20rem_minmax(0,1fr)]">
        <div className="grid grid-cols-1 gap-4">
          <p className="text-muted">{t("links.lead")}</p>
          <Checkbox label={t("links.toolOutput")} checked={toolOutput} onChange={setToolOutput} />
          <Labelled label={t("links.lifetime")}>
            <Select value={days} onChange={({ target }) => setDays(Number(target.value))}>
              {LIFETIMES_IN_DAYS.map(([name, days]) => (
                <option key={days} value={days}>
                  {t(`links.lifetimes.${name}`)}
                </option>
              ))}
            </Select>
          </Labelled>
          <Button
            ignoreDoubleClick
            variant="primary"
            disabled={!preview.data || create.isPending}
            onClick={() => create.mutate()}
          >
            {t("links.create")}
          </Button>
          <FormError>{create.error?.message}</FormError>
          {created && (
            <div role="status" className="grid grid-cols-1 gap-1">
              <div className="flex gap-1">
                <TextField
                  readOnly
                  aria-label={t("links.address")}
                  value={created.url}
                  className="flex-1 font-mono"
                  onFocus={({ target }) => target.select()}
                />
                <CopyButton text={created.url} label={t("links.copy")} />
              </div>
              <p className="text-muted text-xs">{t("links.shownOnce")}</p>
              {created.isLocalOnly && <p className="text-warning text-xs">{t("links.localOnly")}</p>}
            </div>
          )}
          <QueryState query={sharing}>{({ links }) => <LinkList sessionKey={key} links={links} />}</QueryState>
        </div>
        <section aria-label={t("links.preview")} className="grid grid-cols-1 gap-3 rounded-lg border bg-bg p-4">
          <h3 className="text-muted text-xs">{t("links.preview")}</h3>
          <QueryState query={preview}>{(snapshot) => <SnapshotView snapshot={snapshot} />}</QueryState>
        </section>
      </div>
    </WideDialog>
  );
}
