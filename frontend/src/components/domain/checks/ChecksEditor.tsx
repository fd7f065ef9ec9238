import { Add01Icon, Cancel01Icon } from "@hugeicons/core-free-icons";
import { type ReactNode, useRef } from "react";
import { flushSync } from "react-dom";
import { useTranslation } from "react-i18next";
import { Button, IconButton } from "~/components/ui/Button";
import { Select } from "~/components/ui/Fields";
import { CheckFields } from "./CheckFields";
import type { CaseCheck } from "./CheckText";

type Kind = CaseCheck["kind"];

const NEW_CHECKS: { [K in Kind]: Extract<CaseCheck, { kind: K }> } = {
  contains: { kind: "contains", text: "" },
  lacks: { kind: "lacks", text: "" },
  matches: { kind: "matches", pattern: "" },
  json_schema: { kind: "json_schema", schema: { type: "object" } },
  calls: { kind: "calls", tool: "" },
  never_calls: { kind: "never_calls", tool: "" },
  no_approval: { kind: "no_approval" },
  max_cost: { kind: "max_cost", usd: 0.1 },
  max_calls: { kind: "max_calls", count: 10 },
  project_check: { kind: "project_check" },
  rubric: { kind: "rubric", rubric: "" },
};

/** What was typed is kept where the new kind has the same fields. */
function withKind(check: CaseCheck, kind: Kind): CaseCheck {
  if ("text" in check && (kind === "contains" || kind === "lacks")) return { ...check, kind };
  if ("tool" in check && (kind === "calls" || kind === "never_calls")) return { ...check, kind };
  return NEW_CHECKS[kind];
}

interface Props {
  value: CaseCheck[];
  onChange: (value: CaseCheck[]) => void;
}

/** Edits a case's checks. Put it in a form: an unfinished check stops that form from being sent. */
export function ChecksEditor({ value, onChange }: Props): ReactNode {
  const { t } = useTranslation();
  const list = useRef<HTMLFieldSetElement>(null);
  const addButton = useRef<HTMLButtonElement>(null);
  const replace = (place: number, check: CaseCheck): void =>
    onChange(value.map((old, at) => (at === place ? check : old)));

  const add = (): void => {
    flushSync(() => onChange([...value, NEW_CHECKS.contains]));
    list.current?.querySelectorAll("select")[value.length]?.focus();
  };

  const remove = (place: number): void => {
    onChange(value.filter((_, at) => at !== place));
    addButton.current?.focus();
  };

  return (
    <fieldset ref={list} className="grid min-w-0 grid-cols-1 gap-2">
      <legend className="mb-1 text-muted">{t("caseChecks.title")}</legend>
      {value.length === 0 && <p className="text-muted text-xs">{t("caseChecks.none")}</p>}
      {value.map((check, place) => (
        <fieldset
          // biome-ignore lint/suspicious/noArrayIndexKey: a check has no id, and its fields follow their value
          key={place}
          aria-label={t("caseChecks.numbered", { number: place + 1 })}
          className="grid min-w-0 grid-cols-1 gap-2 rounded-lg border p-2"
        >
          <div className="flex gap-1">
            <Select
              aria-label={t("caseChecks.kind")}
              className="flex-1"
              value={check.kind}
              onChange={({ target }) => replace(place, withKind(check, target.value as Kind))}
            >
              {Object.values(NEW_CHECKS).map(({ kind }) => (
                <option key={kind} value={kind}>
                  {t(`caseChecks.kinds.${kind}`)}
                </option>
              ))}
            </Select>
            <IconButton icon={Cancel01Icon} label={t("caseChecks.remove")} onClick={() => remove(place)} />
          </div>
          <CheckFields value={check} onChange={(changed) => replace(place, changed)} />
        </fieldset>
      ))}
      <Button ref={addButton} icon={Add01Icon} className="justify-self-start" onClick={add}>
        {t("caseChecks.add")}
      </Button>
    </fieldset>
  );
}
