import i18next from "i18next";
import { agentName, type NamedAgent } from "./names";
import type { Suite } from "./queries";

/** Each setting of a suite, in words. */
export function settingTexts(suite: Suite, agents: NamedAgent[], project: { name: string } | undefined) {
  const { t } = i18next;
  return {
    name: suite.name,
    projectId: project?.name ?? t("projects.none"),
    backend: suite.backend ?? t("suites.asRecorded"),
    models: suite.models.join(", ") || t("suites.asRecorded"),
    agents: suite.agents.map((id) => agentName(id, agents)).join(", ") || t("suites.asRecorded"),
    repeats: String(suite.repeats),
    judgeModel: suite.judgeModel ?? t("common.autoModel"),
    unrecordedCalls: t(`suites.unrecorded.${suite.unrecordedCalls}`),
    runsOnChange: t(suite.runsOnChange ? "forms.on" : "forms.off"),
  };
}
