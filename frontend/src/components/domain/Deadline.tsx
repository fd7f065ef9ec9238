import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { formatDuration } from "~/lib/format";
import { useNow } from "~/lib/useNow";

/** The time that is left to answer an approval or a question. */
export function Deadline({ at }: { at: string }): ReactNode {
  const { t } = useTranslation();
  const now = useNow(500);
  const seconds = Math.max(0, Math.floor((Date.parse(at) - now) / 1000));
  const countdown = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  return (
    <time role="timer" dateTime={at} className="ml-auto font-mono text-muted text-xs">
      {t("approvals.deadline", { left: seconds < 3600 ? countdown : formatDuration(seconds * 1000) })}
    </time>
  );
}
