import { useInfiniteQuery, useMutation, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { ConfirmDialog } from "~/components/ConfirmDialog";
import { Diff } from "~/components/Diff";
import { Disclosure } from "~/components/Disclosure";
import { Loaded } from "~/components/Loaded";
import { report, reportFailure } from "~/components/Toasts";
import { api, call, type Schemas } from "~/lib/api";
import { formatMoment } from "~/lib/format";
import { following } from "~/lib/queries";

const ACTORS = ["user", "agent", "system"] as const;

function Change({ revision: { id, sessionKey, erased, kind, path } }: { revision: Schemas["Revision"] }): ReactNode {
  const [{ t }, params] = [useTranslation(), { path: { id } }];
  const query = useQuery({
    queryKey: ["revision", id],
    queryFn: () => call(api.GET("/api/revisions/{id}", { params })),
  });
  const [atRisk, setAtRisk] = useState<string[]>();
  const putBack = async (loseSecrets: string[]): Promise<void> => {
    await call(api.POST("/api/revisions/{id}/restore", { params, body: { loseSecrets } }));
    report({ title: t("revisions.restored", { path }) }, 4000);
  };
  const restore = useMutation({
    mutationFn: async () => {
      // What is at risk depends on the file as it is now.
      const { losesSecrets } = await call(api.GET("/api/revisions/{id}", { params }));
      return losesSecrets.length > 0 ? setAtRisk(losesSecrets) : putBack([]);
    },
    onError: (error) => reportFailure(t("revisions.notRestored"), error),
  });
  if (erased) return <p className="text-muted">{t("revisions.erased")}</p>;
  return (
    <>
      <Loaded query={query}>{({ diff }) => <Diff text={diff} />}</Loaded>
      <div className="flex items-center gap-4">
        {kind !== "deleted" && (
          <Button disabled={restore.isPending} onClick={() => restore.mutate()}>
            {t("revisions.restore")}
          </Button>
        )}
        {sessionKey && (
          <Link to="/chat/$sessionKey" params={{ sessionKey }} className="text-link underline">
            {t("revisions.session")}
          </Link>
        )}
      </div>
      {atRisk && (
        <ConfirmDialog
          label={t("revisions.losesSecrets")}
          action={t("revisions.restoreAnyway")}
          effect={t("revisions.losesSecretsDetail")}
          run={() => putBack(atRisk)}
          onClose={() => setAtRisk(undefined)}
        >
          <ul className="wrap-anywhere font-mono text-xs leading-5">
            {atRisk.map((name) => (
              <li key={name}>{name}</li>
            ))}
          </ul>
        </ConfirmDialog>
      )}
    </>
  );
}

/** Of one file, or without a path of all. */
export function Revisions({ profile, path }: { profile?: string; path?: string }): ReactNode {
  const { t } = useTranslation();
  const query = useInfiniteQuery({
    queryKey: ["revisions", profile, path],
    queryFn: ({ pageParam: before }) =>
      call(api.GET("/api/revisions", { params: { query: { profile, path, before } } })),
    initialPageParam: undefined as number | undefined,
    getNextPageParam: (page) => page.nextBefore,
    select: (data) => data.pages.flatMap((page) => page.revisions),
    meta: following("revision."),
  });
  const summary = ({ path: own, actor, kind, at, restores }: Schemas["Revision"]): ReactNode => (
    <span className="flex min-w-0 flex-1 flex-wrap gap-x-3">
      {!path && <code className="wrap-anywhere text-text">{own}</code>}
      <span className="flex-1 whitespace-nowrap">
        {t(`revisions.kinds.${restores ? "restored" : kind}`, {
          who: t(`revisions.actors.${ACTORS.find((known) => known === actor) ?? "other"}`),
        })}
      </span>
      <time dateTime={at}>{formatMoment(at)}</time>
    </span>
  );
  return (
    <Loaded query={query}>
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
    </Loaded>
  );
}
