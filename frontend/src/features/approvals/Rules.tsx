import { Add01Icon } from "@hugeicons/core-free-icons";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { ProjectLink } from "~/components/domain/ProjectLink";
import { Button } from "~/components/ui/Button";
import { Card } from "~/components/ui/Card";
import { QueryState } from "~/components/ui/QueryState";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { SettingsRow } from "~/components/ui/SettingsRow";
import { StatusBadge } from "~/components/ui/StatusBadge";
import { reportFailure } from "~/components/ui/Toasts";
import { api, call, type Schemas } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";
import { type AsOf, asOfOptions } from "~/lib/asOf";
import { usePerson } from "~/lib/people";
import { approverText } from "./approver";
import { describeRule } from "./queries";
import { RuleDialog } from "./RuleDialog";
import { RuleSuggestions } from "./RuleSuggestions";

/** Hermes's tools that write, run or reach the network. */
const PRIVILEGED = ["write_file", "patch", "terminal", "web_*", "browser_*"];
const TONES = { full: "complete", partial: "warning", unconfirmed: "warning", none: "error" } as const;

function AskAboutAll({ rules }: { rules: Schemas["Rule"][] }): ReactNode {
  const { t } = useTranslation();
  const missing = PRIVILEGED.filter(
    (tool) => !rules.some((rule) => !rule.projectId && rule.tool === tool && rule.pattern === "*"),
  );
  const add = useMutation({
    mutationFn: () =>
      Promise.all(missing.map((tool) => call(api.POST("/api/rules", { body: { effect: "ask", tool, pattern: "*" } })))),
    onError: (error) => reportFailure(t("rules.notAdded"), error),
  });
  return (
    missing.length > 0 && (
      <SettingsRow label={t("rules.askAll")} description={missing.join(", ")}>
        <Button disabled={add.isPending} onClick={() => add.mutate()}>
          {t("rules.addAll")}
        </Button>
      </SettingsRow>
    )
  );
}

interface Props {
  hasPlugin?: boolean;
  /** Lists only this project's own rules. */
  projectId?: string;
  at?: AsOf;
}

/** The approval rules. They apply to every tool only if Hermes has Studio's plugin. */
export function Rules({ hasPlugin, projectId, at }: Props): ReactNode {
  const { t } = useTranslation();
  const canChange = usePerson().isAdmin && at === undefined;
  const [adding, setAdding] = useState<{ suggestion?: Schemas["SuggestedRule"] }>();
  const [removing, setRemoving] = useState<Schemas["Rule"]>();

  const query = useQuery({
    queryKey: ["rules", at],
    queryFn: () => call(api.GET("/api/rules", { params: { query: { at: at?.toString() } } })),
    select: (list) =>
      projectId ? { ...list, rules: list.rules.filter((rule) => rule.projectId === projectId) } : list,
    // Hermes's own settings change without an event.
    refetchInterval: 30_000,
    gcTime: 0,
    meta: refetchOn("rule.", "backend.", "settings."),
    ...asOfOptions(at),
  });

  const row = (rule: Schemas["Rule"]): ReactNode => (
    <SettingsRow
      key={rule.id}
      label={describeRule(rule)}
      description={
        <>
          {rule.projectId && !projectId && (
            <p>
              {t("projects.onlyIn")} <ProjectLink id={rule.projectId} />
            </p>
          )}
          {approverText(rule) && <p>{approverText(rule)}</p>}
          {t(`rules.reach.${rule.enforcement}`)}
        </>
      }
    >
      <StatusBadge tone={TONES[rule.enforcement]}>{t(`rules.enforcement.${rule.enforcement}`)}</StatusBadge>
      {canChange && <Button onClick={() => setRemoving(rule)}>{t("common.remove")}</Button>}
    </SettingsRow>
  );

  const add = canChange && (
    <Button icon={Add01Icon} onClick={() => setAdding({})}>
      {t("rules.add")}
    </Button>
  );

  return (
    <section>
      <SectionHeader
        title={t("rules.title")}
        subtitle={t(projectId ? "projects.rulesLead" : "rules.lead")}
        action={add}
      />
      <Card padding="none">
        <QueryState query={query}>
          {({ rules }) =>
            rules.length > 0 ? (
              rules.map(row)
            ) : (
              <p className="p-4 text-muted">{t(projectId ? "projects.noRules" : "rules.none")}</p>
            )
          }
        </QueryState>
        {canChange && hasPlugin && query.data && <AskAboutAll rules={query.data.rules} />}
      </Card>
      {canChange && !projectId && <RuleSuggestions onChoose={(suggestion) => setAdding({ suggestion })} />}
      {adding && (
        <RuleDialog
          {...adding}
          projectId={projectId}
          knownTools={query.data?.tools ?? []}
          onClose={() => setAdding(undefined)}
        />
      )}
      {removing && (
        <ConfirmDialog
          label={t("rules.remove")}
          action={t("common.remove")}
          effect={describeRule(removing)}
          run={() => call(api.DELETE("/api/rules/{id}", { params: { path: { id: removing.id } } }))}
          onClose={() => setRemoving(undefined)}
        />
      )}
    </section>
  );
}
