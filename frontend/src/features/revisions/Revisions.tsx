import { useInfiniteQuery, useMutation, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { Button } from "~/components/ui/Button";
import { Diff } from "~/components/ui/Diff";
import { Disclosure } from "~/components/ui/Disclosure";
import { QueryState } from "~/components/ui/QueryState";
import { reportFailure, showToast } from "~/components/ui/Toasts";
import { api, call, type Schemas } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";
import { formatDateTime } from "~/lib/format";

const ACTORS = ["user", "agent", "system"] as const;

type Reversal = "restore" | "undo";

function Change({ revision: { id, sessionKey, erased, kind, path } }: { revision: Schemas["Revision"] }): ReactNode {
  const { t } = useTranslation();
  const params = { path: { id } };
  // Whether a revision can be undone depends on the file's current content, so it is read again before each action.
  const read = () => call(api.GET("/api/revisions/{id}", { params }));
  const query = useQuery({ queryKey: ["revision", id], queryFn: read, staleTime: 0, meta: refetchOn("revision.") });
  const [atRisk, setAtRisk] = useState<{ reversal: Reversal; secrets: string[] }>();

  const send = async (reversal: Reversal, loseSecrets: string[]): Promise<void> => {
    await call(api.POST(`/api/revisions/{id}/${reversal}`, { params, body: { loseSecrets } }));
    showToast({ title: t(reversal === "undo" ? "revisions.undone" : "revisions.restored", { path }) }, 4000);
  };

  const reverse = useMutation({
    mutationFn: async (reversal: Reversal) => {
      const secrets = (await read())[reversal === "undo" ? "undoLosesSecrets" : "losesSecrets"];
      return secrets.length > 0 ? setAtRisk({ reversal, secrets }) : send(reversal, []);
    },
    onError: (error) => reportFailure(t("revisions.notRestored"), error),
  });

  if (erased) return <p className="text-muted">{t("revisions.erased")}</p>;
  const { undoObstacle, restoreObstacle } = query.data ?? {};

  return (
    <>
      <QueryState query={query}>{({ diff }) => <Diff text={diff} />}</QueryState>
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
        {query.data && kind !== "found" && (
          <Button disabled={reverse.isPending || !!undoObstacle} onClick={() => reverse.mutate("undo")}>
            {t("revisions.undo")}
          </Button>
        )}
        {query.data && kind !== "deleted" && !restoreObstacle && (
          <Button disabled={reverse.isPending} onClick={() => reverse.mutate("restore")}>
            {t("revisions.restore")}
          </Button>
        )}
        {sessionKey && (
          <Link to="/chat/$sessionKey" params={{ sessionKey }} className="text-link underline">
            {t("revisions.session")}
          </Link>
        )}
      </div>
      {undoObstacle && kind !== "found" && (
        <p className="wrap-anywhere text-muted text-xs">{t("revisions.cannotUndo", { why: undoObstacle })}</p>
      )}
      {atRisk && (
        <ConfirmDialog
          label={t("revisions.losesSecrets")}
          action={t("revisions.restoreAnyway")}
          effect={t("revisions.losesSecretsDetail")}
          run={() => send(atRisk.reversal, atRisk.secrets)}
          onClose={() => setAtRisk(undefined)}
        >
          <ul className="wrap-anywhere font-mono text-xs leading-5">
            {atRisk.secrets.map((name) => (
              <li key={name}>{name}</li>
            ))}
          </ul>
        </ConfirmDialog>
      )}
    </>
  );
}

/** The revisions of one file, or of all files without `path`. */
export function Revisions({ profile, path }: { profile?: string; path?: string }): ReactNode {
  const { t } = useTranslation();

  const query = useInfiniteQuery({
    queryKey: ["revisions", profile, path],
    queryFn: ({ pageParam: before }) =>
      call(api.GET("/api/revisions", { params: { query: { profile, path, before } } })),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: (page) => page.nextBefore,
    select: (data) => data.pages.flatMap((page) => page.revisions),
    meta: refetchOn("revision."),
  });

  const summary = ({ path: own, actor, kind, at, restores }: Schemas["Revision"]): ReactNode => (
    <span className="flex min-w-0 flex-1 flex-wrap gap-x-3">
      {!path && <code className="wrap-anywhere text-text">{own}</code>}
      <span className="flex-1 whitespace-nowrap">
        {t(`revisions.kinds.${restores ? "restored" : kind}`, {
          who: t(`revisions.actors.${ACTORS.find((known) => known === actor) ?? "other"}`),
        })}
      </span>
      <time dateTime={at}>{formatDateTime(at)}</time>
    </span>
  );

  return (
    <QueryState query={query}>
      {(revisions) => (
        <div>
          {revisions.length === 0 && <p className="text-muted">{t("revisions.empty")}</p>}
          {revisions.map((revision) => (
            <Disclosure key={revision.id} summary={summary(revision)}>
              <Change revision={revision} />
            </Disclosure>
          ))}
          {query.hasNextPage && <Button onClick={() => query.fetchNextPage()}>{t("common.more")}</Button>}
        </div>
      )}
    </QueryState>
  );
}
