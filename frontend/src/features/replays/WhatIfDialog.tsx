import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/ui/Dialog";
import { Labelled, Select, TextArea } from "~/components/ui/Fields";
import { QueryState } from "~/components/ui/QueryState";
import { useForm } from "~/lib/form";
import { requestTextsQuery } from "./queries";
import { startReplay, useOpenReplay } from "./startReplay";

export interface EditedCall {
  sessionKey: string;
  runId: string;
  modelCall: number;
}

/** Replays a turn with one text of a model call changed. */
export function WhatIfDialog({
  sessionKey,
  runId,
  modelCall,
  onClose,
}: EditedCall & { onClose: () => void }): ReactNode {
  const { t } = useTranslation();
  const query = useQuery(requestTextsQuery(runId, modelCall));
  const texts = query.data ?? [];

  const form = useForm({
    draft: `what-if/${runId}/${modelCall}`,
    about: sessionKey,
    // Each text keeps what was typed into it, although only the chosen one is sent.
    saved: { index: texts.length - 1, typed: {} as Record<number, string> },
    save: async ({ values: { index, typed }, headers }) => {
      const text = typed[index];
      if (text === undefined || text === texts[index]?.text) throw new Error(t("whatIf.unchanged"));
      return startReplay(runId, { edit: { modelCall, index, text } }, headers);
    },
    onSaved: useOpenReplay(),
  });
  const { index, typed } = form.values;

  const fields = (): ReactNode => (
    <>
      <Labelled label={t("whatIf.which")}>
        <Select value={index} onChange={({ target }) => form.set({ index: Number(target.value) })}>
          {[...texts.entries()].map(([place, { role, text }]) => (
            <option key={place} value={place}>{`${t(`whatIf.roles.${role}`)} · ${text.slice(0, 60)}`}</option>
          ))}
        </Select>
      </Labelled>
      <Labelled label={t("whatIf.text")}>
        <TextArea
          required
          rows={12}
          spellCheck={false}
          className="font-mono text-xs"
          value={typed[index] ?? texts[index]?.text ?? ""}
          onChange={({ target }) => form.set({ typed: { ...typed, [index]: target.value } })}
        />
      </Labelled>
    </>
  );

  return (
    <FormDialog
      label={t("whatIf.title", { number: modelCall })}
      action={t("replays.start")}
      form={form}
      busy={form.busy || texts.length === 0}
      onClose={onClose}
    >
      <p className="text-muted">{t("whatIf.lead")}</p>
      <QueryState query={query}>{() => (texts.length > 0 ? fields() : <p>{t("whatIf.noTexts")}</p>)}</QueryState>
    </FormDialog>
  );
}
