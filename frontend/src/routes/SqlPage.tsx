import { PlayIcon, SqlIcon } from "@hugeicons/core-free-icons";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { EmptyState } from "~/components/EmptyState";
import { TextArea } from "~/components/Fields";
import { Notice } from "~/components/Notice";
import { offerUndo } from "~/components/Toasts";
import { EXAMPLES } from "~/features/sql/examples";
import { Library } from "~/features/sql/Library";
import { runSql, schemaQuery } from "~/features/sql/queries";
import { ResultPanel } from "~/features/sql/ResultPanel";
import { SaveDialog, type Source } from "~/features/sql/SaveDialog";
import { keepDraft, useDraft } from "~/lib/drafts";
import { TIMEZONE } from "~/lib/format";
import { onEvent } from "~/lib/live";
import { Page } from "./Page";

const DRAFT = "sql";

interface Draft {
  sql: string;
  source?: Source;
}

export function SqlPage(): ReactNode {
  const [{ t }, engine] = [useTranslation(), useQuery(schemaQuery).data?.engine];
  const [draft, [isSaving, setSaving]] = [useDraft<Draft>(DRAFT), useState(false)];
  const { sql, source }: Draft = draft ?? { sql: EXAMPLES.cost };
  const run = useMutation({ mutationFn: runSql, gcTime: 0 });
  // The rows on screen may hold what was removed.
  useEffect(() => onEvent(({ type }) => type === "log.redacted" && run.reset()), [run.reset]);
  const choose = (chosen: Source): void => {
    if (sql.trim() && ![chosen.sql, source?.sql, ...Object.values(EXAMPLES)].includes(sql))
      offerUndo(t("sql.replaced"), () => keepDraft(DRAFT, { sql, source }));
    keepDraft(DRAFT, { sql: chosen.sql, source: chosen });
    run.mutate(chosen.sql);
  };
  const actions = (
    <>
      <Button disabled={!sql.trim()} onClick={() => setSaving(true)}>
        {t("common.save")}
      </Button>
      <Button look="primary" icon={PlayIcon} disabled={run.isPending || !sql.trim()} onClick={() => run.mutate(sql)}>
        {t("sql.run")}
      </Button>
    </>
  );
  return (
    <Page wide title={t("screens.sql")} actions={actions}>
      <div className="grid grid-cols-1 gap-4 lg:grid-cols-[minmax(0,1fr)_18rem]">
        <div className="flex min-w-0 flex-col gap-2">
          <TextArea
            aria-label={t("sql.query")}
            rows={8}
            spellCheck={false}
            autoCapitalize="off"
            className="code-text"
            value={sql}
            onChange={({ target }) => keepDraft(DRAFT, { sql: target.value, source })}
            onKeyDown={(event) =>
              event.key === "Enter" && (event.ctrlKey || event.metaKey) && !run.isPending && run.mutate(sql)
            }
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
        <Library onChoose={choose} />
      </div>
      {isSaving && (
        <SaveDialog
          sql={sql}
          source={source}
          onSaved={(source) => keepDraft(DRAFT, { sql, source })}
          onClose={() => setSaving(false)}
        />
      )}
    </Page>
  );
}
