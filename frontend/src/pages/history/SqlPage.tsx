import { PlayIcon, SqlIcon } from "@hugeicons/core-free-icons";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { Page } from "~/app/shell/Page";
import { MembersOnly } from "~/components/domain/RoleGates";
import { Button } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { TextArea } from "~/components/ui/Fields";
import { Notice } from "~/components/ui/Notice";
import { offerUndo } from "~/components/ui/Toasts";
import { EXAMPLES } from "~/features/sql/examples";
import { QueryLibrary } from "~/features/sql/QueryLibrary";
import { runSql, schemaQuery } from "~/features/sql/queries";
import { ResultPanel } from "~/features/sql/ResultPanel";
import { type QuerySource, SaveDialog } from "~/features/sql/SaveDialog";
import { saveDraft, useDraft } from "~/lib/drafts";
import { TIMEZONE } from "~/lib/format";
import { onEvent } from "~/lib/live";

const DRAFT = "sql";

interface Draft {
  sql: string;
  source?: QuerySource;
}

export function SqlPage(): ReactNode {
  const { t } = useTranslation();
  const engine = useQuery(schemaQuery).data?.engine;
  const draft = useDraft<Draft>(DRAFT);
  const [isSaving, setSaving] = useState(false);
  const { sql, source }: Draft = draft ?? { sql: EXAMPLES.cost };
  const run = useMutation({ mutationFn: runSql, gcTime: 0 });

  // Clear the result after a redaction, because its rows may contain the removed text.
  useEffect(
    () =>
      onEvent(({ type }) => {
        if (type === "log.redacted") run.reset();
      }),
    [run.reset],
  );

  const choose = (chosen: QuerySource): void => {
    if (sql.trim() && ![chosen.sql, source?.sql, ...Object.values(EXAMPLES)].includes(sql)) {
      offerUndo(t("sql.replaced"), () => saveDraft(DRAFT, { sql, source }));
    }
    saveDraft(DRAFT, { sql: chosen.sql, source: chosen });
    run.mutate(chosen.sql);
  };

  const actions = (
    <>
      <MembersOnly>
        <Button disabled={!sql.trim()} onClick={() => setSaving(true)}>
          {t("common.save")}
        </Button>
      </MembersOnly>
      <Button variant="primary" icon={PlayIcon} disabled={run.isPending || !sql.trim()} onClick={() => run.mutate(sql)}>
        {t("sql.run")}
      </Button>
    </>
  );

  return (
    <Page wide actions={actions}>
      <div className="grid grid-cols-1 gap-4 lg:grid-cols-[minmax(0,1fr)_18rem]">
        <div className="flex min-w-0 flex-col gap-2">
          <TextArea
            aria-label={t("sql.query")}
            rows={8}
            spellCheck={false}
            autoCapitalize="off"
            className="code-text"
            value={sql}
            onChange={({ target }) => saveDraft(DRAFT, { sql: target.value, source })}
            onKeyDown={(event) => {
              if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !run.isPending) run.mutate(sql);
            }}
          />
          <p className="mb-2 text-muted text-xs">{engine && t("sql.hint", { engine, timezone: TIMEZONE })}</p>
          {run.isPending && <Notice tone="info" title={t("sql.running")} />}
          {run.error && <Notice tone="error" title={t("sql.failed")} detail={run.error.message} />}
          {run.data && <ResultPanel result={run.data} />}
          {run.isIdle && (
            <div>
              <EmptyState icon={SqlIcon} title={t("sql.notRun")} description={t("sql.notRunDetail")} />
            </div>
          )}
        </div>
        <QueryLibrary onChoose={choose} />
      </div>
      {isSaving && (
        <SaveDialog
          sql={sql}
          source={source}
          onSaved={(source) => saveDraft(DRAFT, { sql, source })}
          onClose={() => setSaving(false)}
        />
      )}
    </Page>
  );
}
