// Each setting is saved as it is changed, and touches nothing else in the file.

import { useMutation, useQuery } from "@tanstack/react-query";
import { type FocusEvent, type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Card } from "~/components/Card";
import { FormError, Select, TextArea, TextField } from "~/components/Fields";
import { FormProblems, RestoredNotice } from "~/components/FormNotices";
import { Loaded } from "~/components/Loaded";
import { RestartButton } from "~/components/Restart";
import { SectionHeader } from "~/components/SectionHeader";
import { type Labelling, SettingsRow } from "~/components/SettingsRow";
import { useForm } from "~/lib/form";
import { isRecord } from "~/lib/json";
import { type Field, GROUPS, type Key, READ_AT_START } from "./fields";
import { configQuery, configure, patchAt, valueAt } from "./queries";

const lines = (text: string): string[] =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

function asText(field: Field, value: unknown): string {
  const { usual } = field;
  if (usual === "commands") {
    const line = ([name, entry]: [string, unknown]): string =>
      `${name}: ${isRecord(entry) ? (entry.command ?? entry.target) : entry}`;
    return Object.entries(isRecord(value) ? value : {})
      .map(line)
      .join("\n");
  }
  // Hermes reads a bare `off` as false, and writes that back.
  if (value === false && "choices" in field && field.choices?.includes("off")) return "off";
  return [value ?? []].flat().join("\n");
}

/** Null removes the key. */
function fromText({ usual }: Field, text: string, old: unknown): unknown {
  if (!text.trim()) return null;
  if (usual === "list") return lines(text);
  if (usual === "names") return lines(text.replace(/[,，、]/g, "\n"));
  if (usual !== "commands") return typeof usual === "number" ? Number(text) : text.trim();
  const entry = (line: string): [string, object] => {
    const [, name = line, does = ""] = /^([^:]+):\s*(.*)$/.exec(line) ?? [];
    return [
      name.trim(),
      /^\/\w+( |$)/.test(does)
        ? { type: "alias", target: does, command: null }
        : { type: "exec", command: does, target: null },
    ];
  };
  const kept = lines(asText({ usual }, old));
  const gone = kept.filter((line) => !lines(text).includes(line)).map((line) => [entry(line)[0], null]);
  return Object.fromEntries([
    ...gone,
    ...lines(text)
      .filter((line) => !kept.includes(line))
      .map(entry),
  ]);
}

function Setting({
  name,
  field,
  value,
  profile,
}: {
  name: Key;
  field: Field;
  value: unknown;
  profile?: string;
}): ReactNode {
  const [{ t }, { usual }, text] = [useTranslation(), field, asText(field, value)];
  const [isSaved, setSaved] = useState(false);
  const save = useMutation({
    mutationFn: (next: unknown) => configure(profile, { config: patchAt(name.split("."), next) }),
  });
  const form = useForm({
    draft: `config/${profile ?? ""}/${name}`,
    // A command may hold a key.
    isSecret: usual === "commands",
    saved: { text },
    version: text,
    save: async ({ values, headers }) => {
      const config = patchAt(name.split("."), fromText(field, values.text, value));
      await configure(profile, { config, expected: { [name]: value ?? null } }, headers);
    },
    onSaved: () => setSaved(true),
    describe: () => ({ label: t(`config.names.${name}`) }),
  });
  const onBlur = ({ target }: FocusEvent<HTMLInputElement | HTMLTextAreaElement>): void => {
    if (form.isChanged && form.clashes.length === 0 && target.reportValidity()) form.submit();
  };
  const control = (labelling: Labelling): ReactNode => {
    if (typeof usual === "boolean") {
      const isOn = !!(save.isPending ? save.variables : (value ?? usual));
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
          <option value="">{usual ? t("config.namedDefault", { value: usual }) : t("config.default")}</option>
          {[...new Set([...(field.choices ?? []), text])].filter(Boolean).map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </Select>
      );
    }
    if (usual === "list" || usual === "names" || usual === "commands")
      return (
        <TextArea
          rows={3}
          className="w-full font-mono text-xs sm:w-72"
          placeholder={t(`config.hints.${usual === "names" ? "list" : usual}`)}
          {...form.bind("text")}
          onBlur={onBlur}
          {...labelling}
        />
      );
    return (
      <TextField
        type={typeof usual}
        min={0}
        className="w-52"
        placeholder={String(usual)}
        {...form.bind("text")}
        onBlur={onBlur}
        onKeyDown={({ key, currentTarget }) => key === "Enter" && currentTarget.blur()}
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
      {form.isChanged && (form.isRestored || form.error || form.clashes.length > 0) && (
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
    <Loaded query={useQuery(configQuery(profile))}>
      {({ config }) =>
        (Object.keys(GROUPS) as (keyof typeof GROUPS)[]).map((group) => (
          <section key={group}>
            <SectionHeader title={t(`config.groups.${group}`)} subtitle={group === "agent" && t("config.about")} />
            <Card padding="none">
              {(Object.entries(GROUPS[group]) as [Key, Field][]).map(([name, field]) => (
                <Setting key={name} {...{ name, field, profile }} value={valueAt(config, name.split("."))} />
              ))}
            </Card>
          </section>
        ))
      }
    </Loaded>
  );
}
