import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { Card } from "~/components/ui/Card";
import { QueryState } from "~/components/ui/QueryState";
import { SettingsRow } from "~/components/ui/SettingsRow";
import { api, call, type Schemas } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";
import { revealHiddenChars } from "~/lib/hiddenChars";
import { describeRule } from "./queries";

type Suggestion = Schemas["SuggestedRule"];

/** Narrow rules that would have saved approvals. Choosing one adds nothing. */
export function RuleSuggestions({ onChoose }: { onChoose: (suggestion: Suggestion) => void }): ReactNode {
  const { t } = useTranslation();
  const query = useQuery({
    queryKey: ["rule suggestions"],
    queryFn: async () => (await call(api.GET("/api/rules/suggestions"))).suggestions,
    meta: { ...refetchOn("rule.", "approval."), pauseMs: 2000 },
  });
  if (query.isPending || query.data?.length === 0) return null;

  const row = (suggestion: Suggestion): ReactNode => (
    <SettingsRow
      key={describeRule(suggestion)}
      label={revealHiddenChars(describeRule(suggestion))}
      description={t("previews.suggestions.saves", { count: suggestion.approvals })}
    >
      <Button onClick={() => onChoose(suggestion)}>{t("previews.suggestions.review")}</Button>
    </SettingsRow>
  );

  return (
    <section aria-label={t("previews.suggestions.title")} className="mt-4">
      <h3 className="font-heading font-semibold">{t("previews.suggestions.title")}</h3>
      <p className="mt-1 mb-3 text-muted">{t("previews.suggestions.lead")}</p>
      <Card padding="none">
        <QueryState query={query}>{(suggestions) => suggestions.map(row)}</QueryState>
      </Card>
    </section>
  );
}
