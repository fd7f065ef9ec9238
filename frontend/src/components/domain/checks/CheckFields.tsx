import { type ComponentProps, type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { TextArea, TextField } from "~/components/ui/Fields";
import { isDeepEqual, isRecord } from "~/lib/json";
import type { CaseCheck } from "./CheckText";

/** Text that is not yet a JSON object stays text, so that a draft keeps it. */
function objectIn(text: string): unknown {
  if (!text.trim()) return undefined;
  try {
    const value: unknown = JSON.parse(text);
    return isRecord(value) ? value : text;
  } catch {
    return text;
  }
}

function textOf(value: unknown): string {
  if (typeof value === "string") return value;
  return value == null ? "" : JSON.stringify(value, null, 2);
}

interface FieldProps<Value> {
  label: string;
  value: Value;
  onChange: (value: Value) => void;
}

function ObjectField({
  label,
  value,
  onChange,
  ...rest
}: FieldProps<unknown> & Pick<ComponentProps<"textarea">, "required" | "rows" | "placeholder">): ReactNode {
  const { t } = useTranslation();
  const [typed, setTyped] = useState("");
  const isUnfinished = typeof value === "string";
  return (
    <TextArea
      {...rest}
      ref={(field) => field?.setCustomValidity(isUnfinished ? t("caseChecks.notAnObject") : "")}
      aria-label={label}
      aria-invalid={isUnfinished}
      spellCheck={false}
      className="font-mono text-xs"
      value={isDeepEqual(objectIn(typed), value) ? typed : textOf(value)}
      onChange={({ target }) => {
        setTyped(target.value);
        onChange(objectIn(target.value));
      }}
    />
  );
}

function NumberField({ label, value, onChange, step }: FieldProps<number> & { step: "any" | 1 }): ReactNode {
  const [typed, setTyped] = useState(String(value));
  return (
    <TextField
      required
      type="number"
      min={0}
      step={step}
      aria-label={label}
      className="w-36 font-mono"
      value={Number(typed) === value ? typed : value}
      onChange={({ target }) => {
        setTyped(target.value);
        onChange(Number(target.value));
      }}
    />
  );
}

/** The fields that a check of its kind has. */
export function CheckFields({ value: check, onChange }: Omit<FieldProps<CaseCheck>, "label">): ReactNode {
  const { t } = useTranslation();
  switch (check.kind) {
    case "contains":
    case "lacks":
      return (
        <TextArea
          required
          rows={1}
          aria-label={t("caseChecks.fields.text")}
          placeholder={t("caseChecks.hints.text")}
          value={check.text}
          onChange={({ target }) => onChange({ ...check, text: target.value })}
        />
      );
    case "matches":
      return (
        <TextField
          required
          className="font-mono"
          spellCheck={false}
          aria-label={t("caseChecks.fields.pattern")}
          placeholder={t("caseChecks.fields.pattern")}
          value={check.pattern}
          onChange={({ target }) => onChange({ ...check, pattern: target.value })}
        />
      );
    case "json_schema":
      return (
        <ObjectField
          required
          rows={3}
          label={t("caseChecks.fields.schema")}
          value={check.schema}
          onChange={(schema) => onChange({ ...check, schema })}
        />
      );
    case "calls":
    case "never_calls":
      return (
        <>
          <TextField
            required
            className="font-mono"
            spellCheck={false}
            aria-label={t("caseChecks.fields.tool")}
            placeholder={t("caseChecks.fields.tool")}
            value={check.tool}
            onChange={({ target }) => onChange({ ...check, tool: target.value })}
          />
          <ObjectField
            rows={2}
            label={t("caseChecks.fields.arguments")}
            placeholder={t("caseChecks.hints.arguments")}
            value={check.arguments}
            onChange={(wanted) => onChange({ ...check, arguments: wanted })}
          />
        </>
      );
    case "max_cost":
      return (
        <NumberField
          step="any"
          label={t("caseChecks.fields.usd")}
          value={check.usd}
          onChange={(usd) => onChange({ ...check, usd })}
        />
      );
    case "max_calls":
      return (
        <NumberField
          step={1}
          label={t("caseChecks.fields.count")}
          value={check.count}
          onChange={(count) => onChange({ ...check, count })}
        />
      );
    case "rubric":
      return (
        <TextArea
          required
          rows={3}
          aria-label={t("caseChecks.fields.rubric")}
          placeholder={t("caseChecks.hints.rubric")}
          value={check.rubric}
          onChange={({ target }) => onChange({ ...check, rubric: target.value })}
        />
      );
    default:
      return <p className="text-muted text-xs">{t(`caseChecks.hints.${check.kind}`)}</p>;
  }
}
