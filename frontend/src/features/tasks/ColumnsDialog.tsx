import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ProjectSelect } from "~/components/domain/ProjectSelect";
import { Dialog, FormDialog } from "~/components/ui/Dialog";
import { Checkbox, TextField } from "~/components/ui/Fields";
import { QueryState } from "~/components/ui/QueryState";
import { api, call } from "~/lib/api/client";
import { IDEMPOTENCY_HEADER } from "~/lib/api/idempotency";
import { refresh } from "~/lib/api/queries";
import { useForm } from "~/lib/form";
import { usePerson } from "~/lib/people";
import { type ColumnRule, columnRulesQuery, ruleOf } from "./columnRules";

const WITH_LIMIT = ["backlog", "todo", "in_progress", "review"] as const;

type Limited = (typeof WITH_LIMIT)[number];
type Values = Record<`${Limited}.limit`, string> & Record<`${Limited}.starts`, boolean>;

interface Props {
  /** The board that it opens on. */
  projectId: string | undefined;
  onClose: () => void;
}

function RulesForm({ rules, projectId: first, onClose }: Props & { rules: ColumnRule[] }): ReactNode {
  const { t } = useTranslation();
  const { isAdmin } = usePerson();
  const [projectId, setProjectId] = useState(first ?? "");
  const saved = Object.fromEntries(
    WITH_LIMIT.flatMap((column) => {
      const rule = ruleOf(rules, projectId, column);
      return [
        [`${column}.limit`, rule?.limit?.toString() ?? ""],
        [`${column}.starts`, rule?.startsCards ?? false],
      ];
    }),
  ) as Values;
  const form = useForm<Values, void>({
    draft: `columns/${projectId}`,
    saved,
    // Only the changed fields are sent, so there is no version to check.
    version: "",
    save: async ({ changes, headers }) => {
      // The limits of the later columns are in place before an earlier one starts its cards.
      for (const column of WITH_LIMIT.toReversed()) {
        const [limit, startsCards] = [changes[`${column}.limit`], changes[`${column}.starts`]];
        if (limit === undefined && startsCards === undefined) continue;
        await call(
          api.PATCH("/api/task-columns/{column}", {
            params: { path: { column } },
            headers: { [IDEMPOTENCY_HEADER]: `${headers[IDEMPOTENCY_HEADER]}-${column}` },
            body: {
              projectId: projectId || undefined,
              limit: limit === undefined ? undefined : Number(limit) || null,
              startsCards,
            },
          }),
        );
      }
      await refresh(columnRulesQuery().queryKey);
    },
    onSaved: onClose,
    describe: (field) => ({ label: t(`tasks.columns.${field.split(".")[0] as Limited}`) }),
  });

  return (
    <FormDialog label={t("board.rules.title")} action={t("common.save")} form={form} onClose={onClose}>
      <ProjectSelect noneLabel={t("board.rules.noProject")} value={projectId} onChange={setProjectId} />
      {WITH_LIMIT.map((column) => (
        <fieldset
          key={column}
          aria-label={t(`tasks.columns.${column}`)}
          disabled={!isAdmin && !projectId}
          className="grid grid-cols-[6rem_6rem_minmax(0,1fr)] items-center gap-3"
        >
          <span className="font-medium">{t(`tasks.columns.${column}`)}</span>
          <TextField
            type="number"
            min={1}
            max={1000}
            aria-label={t("board.rules.limit")}
            placeholder={t("board.rules.noLimit")}
            {...form.bind(`${column}.limit`)}
          />
          {column !== "review" && (
            <fieldset disabled={!isAdmin} className="min-w-0">
              <Checkbox
                label={t("board.rules.starts")}
                checked={form.values[`${column}.starts`]}
                onChange={(starts) => form.set({ [`${column}.starts`]: starts })}
              />
            </fieldset>
          )}
        </fieldset>
      ))}
      <p className="text-muted">{t("board.rules.detail")}</p>
      {!isAdmin && <p className="text-muted">{t("board.rules.forAdmins")}</p>}
    </FormDialog>
  );
}

/** Sets the limits of a board's columns, and which of them start their cards. */
export function ColumnsDialog(props: Props): ReactNode {
  const { t } = useTranslation();
  const query = useQuery(columnRulesQuery());
  if (query.data) return <RulesForm rules={query.data} {...props} />;
  return (
    <Dialog label={t("board.rules.title")} onClose={props.onClose}>
      <QueryState query={query}>{() => null}</QueryState>
    </Dialog>
  );
}
