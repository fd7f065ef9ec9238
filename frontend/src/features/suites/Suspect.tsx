import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { Button } from "~/components/ui/Button";
import { Diff } from "~/components/ui/Diff";
import { Disclosure } from "~/components/ui/Disclosure";
import { QueryState } from "~/components/ui/QueryState";
import { StatusBadge } from "~/components/ui/StatusBadge";
import { api, call, type Schemas } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";
import { formatDateTime } from "~/lib/format";
import { useIsReadOnly } from "~/lib/rights";

function DiffWithUndo({ id, name }: { id: number; name: string }): ReactNode {
  const { t } = useTranslation();
  const readOnly = useIsReadOnly();
  const [isAsking, setAsking] = useState(false);
  const params = { path: { id } };
  const query = useQuery({
    queryKey: ["learning-change", id],
    queryFn: () => call(api.GET("/api/learning/changes/{id}", { params })),
    meta: refetchOn("revision.", "agent."),
  });

  const undo = async (): Promise<void> => {
    await call(api.POST("/api/learning/changes/{id}/undo", { params }));
    await query.refetch();
  };

  return (
    <QueryState query={query}>
      {({ diff, isUndone }) => (
        <>
          {diff ? <Diff text={diff} /> : <p className="text-muted">{t("suiteRuns.noDiff")}</p>}
          {isUndone && <p role="status">{t("suiteRuns.undone")}</p>}
          {!isUndone && !readOnly && (
            <Button className="justify-self-start" onClick={() => setAsking(true)}>
              {t("revisions.undo")}
            </Button>
          )}
          {isAsking && (
            <ConfirmDialog
              label={t("revisions.undo")}
              action={t("suiteRuns.undo")}
              effect={t("suiteRuns.undoEffect", { name })}
              run={undo}
              onClose={() => setAsking(false)}
            />
          )}
        </>
      )}
    </QueryState>
  );
}

interface Props {
  change: Schemas["LearningChange"];
  /** The search has shown that this change broke the cases. */
  isCause: boolean;
  startsOpen: boolean;
}

/** A change to memory, a skill or a persona that may have caused a regression. */
export function Suspect({ change: { id, kind, name, at }, isCause, startsOpen }: Props): ReactNode {
  const { t } = useTranslation();
  const summary = (
    <span className="flex min-w-0 flex-1 flex-wrap items-center gap-x-3">
      <span className="wrap-anywhere text-text">
        {kind === "file" ? <code>{name}</code> : t("suiteRuns.personaOf", { name })}
      </span>
      {isCause && <StatusBadge tone="error">{t("suiteRuns.cause")}</StatusBadge>}
      <span className="ml-auto text-xs">{formatDateTime(at)}</span>
    </span>
  );

  return (
    <Disclosure summary={summary} startsOpen={startsOpen}>
      <DiffWithUndo id={id} name={name} />
    </Disclosure>
  );
}
