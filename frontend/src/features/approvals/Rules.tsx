import { Add01Icon } from "@hugeicons/core-free-icons";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useId, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { Card } from "~/components/Card";
import { ConfirmDialog } from "~/components/ConfirmDialog";
import { FormDialog } from "~/components/Dialog";
import { Labelled, Select, TextField } from "~/components/Fields";
import { Loaded } from "~/components/Loaded";
import { SectionHeader } from "~/components/SectionHeader";
import { SettingsRow } from "~/components/SettingsRow";
import { StatusBadge } from "~/components/StatusBadge";
import { reportFailure } from "~/components/Toasts";
import { api, call, type Schemas } from "~/lib/api";
import { useForm } from "~/lib/form";
import { following } from "~/lib/queries";
import { ruleWords } from "./queries";

const EFFECTS = ["deny", "ask", "allow"] as const;
/** Hermes's tools that write, run or reach the network. */
const PRIVILEGED = ["write_file", "patch", "terminal", "web_*", "browser_*"];
const TONES = { full: "complete", partial: "warning", unconfirmed: "warning", none: "error" } as const;

function RuleDialog({ known, onClose }: { known: string[]; onClose: () => void }): ReactNode {
  const [{ t }, tools] = [useTranslation(), useId()];
  const form = useForm({
    draft: "rule/new",
    saved: { effect: "deny", tool: "terminal", pattern: "" },
    save: ({ values, headers }) => {
      const effect = EFFECTS.find((effect) => effect === values.effect) ?? "ask";
      return call(api.POST("/api/rules", { headers, body: { ...values, effect } }));
    },
    onSaved: onClose,
  });
  return (
    <FormDialog label={t("rules.add")} action={t("common.save")} form={form} onClose={onClose}>
      <div className="grid grid-cols-2 gap-4">
        <Labelled label={t("rules.effect")}>
          <Select {...form.bind("effect")}>
            {EFFECTS.map((effect) => (
              <option key={effect} value={effect}>
                {t(`rules.effects.${effect}`)}
              </option>
            ))}
          </Select>
        </Labelled>
        <Labelled label={t("analytics.tool")}>
          <TextField {...form.bind("tool")} list={tools} className="font-mono" />
        </Labelled>
      </div>
      <datalist id={tools}>
        {[...known, "*"].map((tool) => (
          <option key={tool} value={tool} />
        ))}
      </datalist>
      <Labelled label={t("rules.pattern")}>
        <TextField
          {...form.bind("pattern")}
          required
          placeholder="git push --force *"
          autoComplete="off"
          spellCheck={false}
          className="font-mono"
        />
      </Labelled>
      <p className="text-muted">{t("rules.help")}</p>
    </FormDialog>
  );
}

function AskAboutAll({ rules }: { rules: Schemas["Rule"][] }): ReactNode {
  const { t } = useTranslation();
  const missing = PRIVILEGED.filter((tool) => !rules.some((rule) => rule.tool === tool && rule.pattern === "*"));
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

/** With Studio's plugin, rules reach every tool. */
export function Rules({ hasPlugin }: { hasPlugin: boolean }): ReactNode {
  const { t } = useTranslation();
  const [[isAdding, setAdding], [removing, setRemoving]] = [useState(false), useState<Schemas["Rule"]>()];
  const query = useQuery({
    queryKey: ["rules"],
    queryFn: () => call(api.GET("/api/rules")),
    // Hermes's own settings change without an event.
    refetchInterval: 30_000,
    gcTime: 0,
    meta: following("rule.", "backend.", "settings."),
  });
  const row = (rule: Schemas["Rule"]): ReactNode => (
    <SettingsRow key={rule.id} label={ruleWords(rule)} description={t(`rules.reach.${rule.enforcement}`)}>
      <StatusBadge tone={TONES[rule.enforcement]}>{t(`rules.enforcement.${rule.enforcement}`)}</StatusBadge>
      <Button onClick={() => setRemoving(rule)}>{t("common.remove")}</Button>
    </SettingsRow>
  );
  const add = (
    <Button icon={Add01Icon} onClick={() => setAdding(true)}>
      {t("rules.add")}
    </Button>
  );
  return (
    <section>
      <SectionHeader title={t("rules.title")} subtitle={t("rules.lead")} action={add} />
      <Card padding="none">
        <Loaded query={query}>
          {({ rules }) => (rules.length > 0 ? rules.map(row) : <p className="p-4 text-muted">{t("rules.none")}</p>)}
        </Loaded>
        {hasPlugin && query.data && <AskAboutAll rules={query.data.rules} />}
      </Card>
      {isAdding && <RuleDialog known={query.data?.tools ?? []} onClose={() => setAdding(false)} />}
      {removing && (
        <ConfirmDialog
          label={t("rules.remove")}
          action={t("common.remove")}
          effect={ruleWords(removing)}
          run={() => call(api.DELETE("/api/rules/{id}", { params: { path: { id: removing.id } } }))}
          onClose={() => setRemoving(undefined)}
        />
      )}
    </section>
  );
}
