// Forms for Hermes's config.yaml. Each setting is saved by itself when it changes, and leaves the rest of the file
// alone.

import { useMutation, useQuery } from "@tanstack/react-query";
import { type FocusEvent, type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { RestartButton } from "~/components/domain/Restart";
import { Card } from "~/components/ui/Card";
import { FormError, Select, TextArea, TextField } from "~/components/ui/Fields";
import { FormProblems, RestoredNotice } from "~/components/ui/FormNotices";
import { QueryState } from "~/components/ui/QueryState";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { type Labelling, SettingsRow } from "~/components/ui/SettingsRow";
import { useForm } from "~/lib/form";
import { CONFIG_GROUPS, type ConfigField, type ConfigKey, READ_AT_START } from "./fields";
import { asText, fromText } from "./fieldText";
import { configQuery, patchAt, updateConfig, valueAt } from "./queries";

function Setting({
  name,
  field,
  value,
  profile,
}: {
  name: ConfigKey;
  field: ConfigField;
  value: unknown;
  profile?: string;
}): ReactNode {
  const { t } = useTranslation();
  const { fallback } = field;
  const text = asText(field, value);
  const [isSaved, setSaved] = useState(false);

  const save = useMutation({
    mutationFn: (next: unknown) => updateConfig(profile, { config: patchAt(name.split("."), next) }),
  });

  const form = useForm({
    draft: `config/${profile ?? ""}/${name}`,
    // A quick command may contain an API key.
    isSecret: fallback === "commands",
    saved: { text },
    version: text,
    save: async ({ values, headers }) => {
      const config = patchAt(name.split("."), fromText(field, values.text, value));
      await updateConfig(profile, { config, expected: { [name]: value ?? null } }, headers);
    },
    onSaved: () => setSaved(true),
    describe: () => ({ label: t(`config.names.${name}`) }),
  });

  const onBlur = ({ target }: FocusEvent<HTMLInputElement | HTMLTextAreaElement>): void => {
    if (form.isChanged && form.conflicts.length === 0 && target.reportValidity()) form.submit();
  };

  const control = (labelling: Labelling): ReactNode => {
    if (typeof fallback === "boolean") {
      const isOn = !!(save.isPending ? save.variables : (value ?? fallback));
      return (
        <input
          type="checkbox"
          className="size-5 accent-accent"
          checked={isOn}
          onChange={() => save.mutate(!isOn)}
          {...labelling}
        />
      );
    }
    if ("choices" in field) {
      return (
        <Select
          className="w-52"
          value={save.isPending ? String(save.variables ?? "") : text}
          onChange={({ target }) => save.mutate(target.value || null)}
          {...labelling}
        >
          <option value="">{fallback ? t("config.namedDefault", { value: fallback }) : t("config.default")}</option>
          {[...new Set([...(field.choices ?? []), text])].filter(Boolean).map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </Select>
      );
    }
    if (fallback === "list" || fallback === "names" || fallback === "commands") {
      return (
        <TextArea
          rows={3}
          className="w-full font-mono text-xs sm:w-72"
          placeholder={t(`config.hints.${fallback === "names" ? "list" : fallback}`)}
          {...form.bind("text")}
          onBlur={onBlur}
          {...labelling}
        />
      );
    }

    return (
      <TextField
        type={typeof fallback}
        min={0}
        className="w-52"
        placeholder={String(fallback)}
        {...form.bind("text")}
        onBlur={onBlur}
        onKeyDown={({ key, currentTarget }) => {
          if (key === "Enter") currentTarget.blur();
        }}
        {...labelling}
      />
    );
  };

  const showsSaved = save.isSuccess || (isSaved && !form.isChanged);
  const needsRestart = showsSaved && READ_AT_START.includes(name);

  const description = (
    <>
      <code className="text-xs">{name}</code>
      {showsSaved && (
        <span role="status" className="ml-2 text-success text-xs">
          {t(needsRestart ? "config.savedForRestart" : "config.saved")}
        </span>
      )}
      {form.isChanged && !form.busy && (
        <button type="button" className="ml-2 text-link text-xs underline" onClick={() => form.submit()}>
          {t("config.saveNow")}
        </button>
      )}
      <FormError>{save.error?.message}</FormError>
    </>
  );

  return (
    <>
      <SettingsRow label={t(`config.names.${name}`)} description={description}>
        {(labelling) => (
          <>
            {needsRestart && (
              <RestartButton
                onDone={() => {
                  save.reset();
                  setSaved(false);
                }}
              />
            )}
            {control(labelling)}
          </>
        )}
      </SettingsRow>
      {form.isChanged && (form.isRestored || form.error || form.conflicts.length > 0) && (
        <div className="grid grid-cols-1 gap-2 p-3">
          <RestoredNotice form={form} />
          <FormProblems form={form} />
        </div>
      )}
    </>
  );
}

export function ConfigForms({ profile }: { profile?: string }): ReactNode {
  const { t } = useTranslation();
  return (
    <QueryState query={useQuery(configQuery(profile))}>
      {({ config }) =>
        (Object.keys(CONFIG_GROUPS) as (keyof typeof CONFIG_GROUPS)[]).map((group) => (
          <section key={group}>
            <SectionHeader title={t(`config.groups.${group}`)} subtitle={group === "agent" && t("config.about")} />
            <Card padding="none">
              {(Object.entries(CONFIG_GROUPS[group]) as [ConfigKey, ConfigField][]).map(([name, field]) => (
                <Setting key={name} {...{ name, field, profile }} value={valueAt(config, name.split("."))} />
              ))}
            </Card>
          </section>
        ))
      }
    </QueryState>
  );
}
