import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Disclosure } from "~/components/ui/Disclosure";
import { StatusBadge } from "~/components/ui/StatusBadge";
import type { Schemas } from "~/lib/api/client";

const TONES = { running: "active", passed: "complete", failed: "error", not_run: "warning" } as const;
const TEXT_CLASSES = { running: "text-muted", passed: "text-success", failed: "text-danger", not_run: "text-warning" };

/** A check's state in a few words, for the board and the list. */
export function CheckMark({ status }: { status: Schemas["CheckStatus"] }): ReactNode {
  const { t } = useTranslation();
  return <span className={`shrink-0 text-xs ${TEXT_CLASSES[status]}`}>{t(`checks.states.${status}`)}</span>;
}

export function CheckBadge({ status }: { status: Schemas["CheckStatus"] }): ReactNode {
  const { t } = useTranslation();
  return <StatusBadge tone={TONES[status]}>{t(`checks.states.${status}`)}</StatusBadge>;
}

/** A check, which opens to its output. */
export function CheckResult({ check, timesSentBack }: { check: Schemas["Check"]; timesSentBack: number }): ReactNode {
  const { t } = useTranslation();
  const { status, command, output } = check;
  const summary = (
    <>
      <CheckBadge status={status} />
      <code className="min-w-0 flex-1 truncate text-xs">{command}</code>
      {timesSentBack > 0 && <span className="shrink-0 text-xs">{t("checks.sentBack", { count: timesSentBack })}</span>}
    </>
  );

  return (
    <Disclosure
      key={status}
      summary={summary}
      startsOpen={status === "failed" || status === "not_run"}
      className="-mx-2"
    >
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <pre tabIndex={0} className="wrap-anywhere max-h-64 overflow-auto whitespace-pre-wrap text-xs">
        {output || t(status === "running" ? "checks.states.running" : "checks.noOutput")}
      </pre>
    </Disclosure>
  );
}
