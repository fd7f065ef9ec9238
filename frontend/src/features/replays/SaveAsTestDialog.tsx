import { Add01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { ChecksEditor } from "~/components/domain/checks/ChecksEditor";
import { type CaseCheck, CheckText } from "~/components/domain/checks/CheckText";
import { FormDialog } from "~/components/ui/Dialog";
import { Labelled, Select, TextField } from "~/components/ui/Fields";
import { Icon } from "~/components/ui/Icon";
import { QueryState } from "~/components/ui/QueryState";
import { showToast } from "~/components/ui/Toasts";
import { api, call, hasStatus, type Schemas } from "~/lib/api/client";
import { queryClient } from "~/lib/api/queries";
import { useForm } from "~/lib/form";
import { isDeepEqual } from "~/lib/json";
import { loadLocal, saveLocal } from "~/lib/storage";
import { suiteChoicesQuery } from "./queries";
import { suggestedChecks } from "./suggestedChecks";
import { useRatings } from "./useRatings";

const LAST_SUITE = "last-suite";

/** An earlier try may have made the suite and lost the reply. */
async function findOrCreateSuite(name: string): Promise<{ suite: Schemas["Suite"]; isNew: boolean }> {
  const suites = await queryClient.fetchQuery({ ...suiteChoicesQuery, staleTime: 0 });
  const existing = suites.find((suite) => suite.name.toLowerCase() === name.trim().toLowerCase());
  return { suite: existing ?? (await call(api.POST("/api/suites", { body: { name } }))).suite, isNew: !existing };
}

function OfferedChecks({ checks, onAdd }: { checks: CaseCheck[]; onAdd: (check: CaseCheck) => void }): ReactNode {
  const { t } = useTranslation();
  return (
    checks.length > 0 && (
      <fieldset className="flex min-w-0 flex-wrap gap-2">
        <legend className="mb-1 text-muted">{t("saveAsTest.offered")}</legend>
        {checks.map((check) => (
          <button
            key={JSON.stringify(check)}
            type="button"
            className="flex min-h-7 items-center gap-1 rounded-lg border px-2 py-1 text-left text-xs hover:border-muted"
            onClick={() => onAdd(check)}
          >
            <Icon icon={Add01Icon} size={14} />
            <CheckText check={check} />
          </button>
        ))}
      </fieldset>
    )
  );
}

interface Props {
  turn: Schemas["Turn"];
  /** The turn's last message. */
  reply: string;
  onClose: () => void;
}

export function SaveAsTestDialog({ turn: { run, replies, approvals }, reply, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const query = useQuery(suiteChoicesQuery);
  const suites = query.data ?? [];
  const { chosen, offered } = suggestedChecks({
    tools: replies.flatMap(({ tools }) => tools.map(({ name }) => name)),
    reply,
    neededApproval: approvals.length > 0,
    costUsd: run.costUsd,
    rating: useRatings(run).own,
  });
  const usualSuite = suites.find(({ id }) => id === loadLocal(LAST_SUITE)) ?? suites[0];

  const form = useForm({
    draft: `test/${run.id}`,
    about: run.sessionKey,
    saved: { suiteId: usualSuite?.id ?? "", suiteName: "", name: "", checks: chosen },
    save: async ({ values: { suiteId, suiteName, name, checks }, headers }) => {
      const { suite, isNew } = suiteId
        ? { suite: suites.find(({ id }) => id === suiteId), isNew: false }
        : await findOrCreateSuite(suiteName);
      if (!suite) throw new Error(t("saveAsTest.suiteGone"));
      const params = { path: { id: suite.id } };
      try {
        await call(api.POST("/api/suites/{id}/cases", { params, headers, body: { runId: run.id, name, checks } }));
      } catch (error) {
        if (isNew && hasStatus(error, 400)) await call(api.DELETE("/api/suites/{id}", { params }));
        throw error;
      }
      saveLocal(LAST_SUITE, suite.id);
      showToast({ title: t("saveAsTest.saved", { suite: suite.name }), detail: t("saveAsTest.savedDetail") }, 6000);
    },
    onSaved: onClose,
  });
  const { suiteId, checks } = form.values;

  return (
    <FormDialog
      label={t("saveAsTest.title")}
      action={t("common.save")}
      form={form}
      busy={form.busy || !query.data}
      onClose={onClose}
    >
      <Labelled label={t("saveAsTest.name")}>
        <TextField {...form.bind("name")} placeholder={t("saveAsTest.nameHint")} autoComplete="off" />
      </Labelled>
      <QueryState query={query}>
        {() => (
          <div className="grid grid-cols-1 gap-4 sm:auto-cols-fr sm:grid-flow-col sm:grid-cols-none">
            <Labelled label={t("saveAsTest.suite")}>
              <Select {...form.bind("suiteId")}>
                <option value="">{t("saveAsTest.newSuite")}</option>
                {suites.map(({ id, name }) => (
                  <option key={id} value={id}>
                    {name}
                  </option>
                ))}
              </Select>
            </Labelled>
            {!suiteId && (
              <Labelled label={t("saveAsTest.suiteName")}>
                <TextField {...form.bind("suiteName")} required autoComplete="off" />
              </Labelled>
            )}
          </div>
        )}
      </QueryState>
      <ChecksEditor value={checks} onChange={(changed) => form.set({ checks: changed })} />
      <OfferedChecks
        checks={offered.filter((offer) => !checks.some((check) => isDeepEqual(check, offer)))}
        onAdd={(check) => form.set({ checks: [...checks, check] })}
      />
    </FormDialog>
  );
}
