import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { useProject } from "~/lib/projects";
import type { NamedAgent } from "./names";
import type { Suite } from "./queries";
import { settingTexts } from "./settingTexts";

const FIELDS = ["models", "agents", "repeats", "backend", "judgeModel", "unrecordedCalls", "runsOnChange"] as const;

export function SuiteSettings({ suite, agents }: { suite: Suite; agents: NamedAgent[] }): ReactNode {
  const { t } = useTranslation();
  const project = useProject(suite.projectId);
  const texts = settingTexts(suite, agents, project);
  return (
    <dl className="grid grid-cols-2 gap-x-4 gap-y-3 rounded-lg border bg-card p-4 sm:grid-cols-3">
      {(project ? (["projectId", ...FIELDS] as const) : FIELDS).map((field) => (
        <div key={field} className="wrap-anywhere last:col-span-2">
          <dt className="text-muted text-xs">{t(`suites.fields.${field}`)}</dt>
          <dd>{texts[field]}</dd>
        </div>
      ))}
    </dl>
  );
}
