import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Diff } from "~/components/ui/Diff";
import type { Schemas } from "~/lib/api/client";
import { requestTextsQuery } from "./queries";
import { ComparisonSection } from "./Sides";

/** The lines from the first that changed to the last, as a diff. A system prompt is too long to show whole. */
function changedLines(before: string | undefined, after: string): string {
  const [old, edited] = [before?.split("\n") ?? [], after.split("\n")];
  const shortest = Math.min(old.length, edited.length);
  let [start, end] = [0, 0];
  while (start < shortest && old[start] === edited[start]) start += 1;
  while (start + end < shortest && old.at(-1 - end) === edited.at(-1 - end)) end += 1;
  const marked = (lines: string[], sign: string) => lines.slice(start, lines.length - end).map((line) => sign + line);
  return [...marked(old, "-"), ...marked(edited, "+")].join("\n");
}

export function EditedText({ runId, edit }: { runId: string; edit: Schemas["ComparedEdit"] }): ReactNode {
  const { t } = useTranslation();
  const { data, isPending } = useQuery({ ...requestTextsQuery(runId, edit.modelCall), enabled: edit.text !== null });
  const before = data?.[edit.index];
  return (
    <ComparisonSection title={t("whatIf.edit")}>
      <p className="text-muted">
        {[t("modelCalls.one", { number: edit.modelCall }), before && t(`whatIf.roles.${before.role}`)]
          .filter(Boolean)
          .join(" · ")}
      </p>
      {edit.text === null ? (
        <p>{t("whatIf.hidden")}</p>
      ) : (
        !isPending && <Diff text={changedLines(before?.text, edit.text)} />
      )}
    </ComparisonSection>
  );
}
