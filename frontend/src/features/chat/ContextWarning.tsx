import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { Notice } from "~/components/ui/Notice";
import type { Schemas } from "~/lib/api/client";
import { formatPercent } from "~/lib/format";
import { usePreferences } from "~/lib/preferences";

export function ContextWarning({
  context,
  onSummarise,
}: {
  context: Schemas["ContextUse"];
  onSummarise: () => void;
}): ReactNode {
  const { t } = useTranslation();
  const { usageThreshold } = usePreferences();
  const share = context.used / context.window;
  if (share * 100 < usageThreshold) return null;
  const title = t("context.full", { share: formatPercent(Math.min(1, share)) });
  return <Notice tone="info" title={title} actions={<Button onClick={onSummarise}>{t("context.summarise")}</Button>} />;
}
