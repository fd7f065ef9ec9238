import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { StatusDot } from "~/components/ui/StatusBadge";
import { useStore } from "~/lib/store";
import { reading, stopReading } from "./reading";

/** Says where the text goes while it is read, and keeps a way to stop in view. */
export function ReadingStatus(): ReactNode {
  const { t } = useTranslation();
  const now = useStore(reading);
  return (
    now && (
      <div className="flex items-center gap-2 rounded-lg border bg-card p-2 pl-3">
        <div role="status" className="wrap-anywhere min-w-0 flex-1">
          <p className="flex items-center gap-2 font-medium">
            <StatusDot tone="active" />
            {t("voice.reading")}
          </p>
          <p className="min-h-4 text-muted text-xs">{now.destination}</p>
        </div>
        <Button onClick={stopReading}>{t("voice.stopReading")}</Button>
      </div>
    )
  );
}
