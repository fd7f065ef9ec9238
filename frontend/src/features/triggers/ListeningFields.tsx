import i18next from "i18next";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Labelled, Select, TextField } from "~/components/ui/Fields";
import { EventTypesField, eventTypeName } from "./EventTypesField";
import { FilterFields } from "./FilterFields";
import { COLUMNS, type Listening } from "./triggerValues";

const SOURCES = ["request", "column", "event", "file"] as const;

/** For each source, a field that its payloads have, and a value of it. */
export const EXAMPLES = {
  request: { path: "action", value: "opened", prompt: "{{issue.title}}" },
  column: { path: "card.priority", value: "high", prompt: "{{card.title}}" },
  event: { path: "run.status", value: "failed", prompt: "{{run.error}}" },
  file: { path: "name", value: "*.pdf", prompt: "{{path}}" },
} as const;

export function describeListening({ source, column, eventTypes, folder }: Listening): string {
  if (source === "column") return i18next.t("triggers.onColumn", { column: i18next.t(`tasks.columns.${column}`) });
  if (source === "event") return eventTypes.map(eventTypeName).join(" · ");
  if (source === "file" && folder) return i18next.t("triggers.onFile", { folder });
  return i18next.t(`triggers.sources.${source}`);
}

export function ListeningFields({
  value,
  onChange,
}: {
  value: Listening;
  onChange: (value: Listening) => void;
}): ReactNode {
  const { t } = useTranslation();
  const set = (change: Partial<Listening>): void => onChange({ ...value, ...change });

  return (
    <>
      <div className="grid gap-3 sm:grid-cols-2">
        <Labelled label={t("triggers.fields.listening")}>
          <Select value={value.source} onChange={({ target }) => set({ source: SOURCES[target.selectedIndex] })}>
            {SOURCES.map((source) => (
              <option key={source} value={source}>
                {t(`triggers.sources.${source}`)}
              </option>
            ))}
          </Select>
        </Labelled>
        {value.source === "column" && (
          <Labelled label={t("triggers.fields.column")}>
            <Select value={value.column} onChange={({ target }) => set({ column: COLUMNS[target.selectedIndex] })}>
              {COLUMNS.map((column) => (
                <option key={column} value={column}>
                  {t(`tasks.columns.${column}`)}
                </option>
              ))}
            </Select>
          </Labelled>
        )}
        {value.source === "file" && (
          <Labelled label={t("triggers.fields.folder")}>
            <TextField
              className="font-mono"
              placeholder={t("triggers.wholeProject")}
              value={value.folder}
              onChange={({ target }) => set({ folder: target.value })}
            />
          </Labelled>
        )}
      </div>
      <p className="-mt-2 text-muted text-xs">{t(`triggers.sourceHints.${value.source}`)}</p>
      {value.source === "event" && (
        <EventTypesField value={value.eventTypes} onChange={(eventTypes) => set({ eventTypes })} />
      )}
      <FilterFields filters={value.filters} example={EXAMPLES[value.source]} onChange={(filters) => set({ filters })} />
    </>
  );
}
