import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Card } from "~/components/ui/Card";
import { QueryState } from "~/components/ui/QueryState";
import { SectionHeader } from "~/components/ui/SectionHeader";
import type { Schemas } from "~/lib/api/client";
import { formatSize } from "~/lib/format";
import { diskQuery } from "./queries";

function Parts({ parts, freeBytes }: Schemas["DiskUse"]): ReactNode {
  const { t } = useTranslation();
  const total = parts.reduce((sum, { bytes }) => sum + bytes, 0);
  const size = formatSize(total);

  return (
    <>
      <dl className="grid grid-cols-[minmax(0,2fr)_minmax(0,1fr)_auto] items-center gap-x-4 gap-y-2 sm:grid-cols-[auto_1fr_auto]">
        {parts
          .toSorted((one, other) => other.bytes - one.bytes)
          .map(({ part, bytes }) => (
            <div key={part} className="contents">
              <dt>{t(`disk.parts.${part}`)}</dt>
              <dd aria-hidden className="h-2 rounded-full bg-current/10">
                <div
                  className="h-full min-w-0.5 rounded-full bg-current/50"
                  style={{ width: `${(100 * bytes) / total}%` }}
                />
              </dd>
              <dd className="text-right font-mono">{formatSize(bytes)}</dd>
            </div>
          ))}
      </dl>
      <p className="mt-3 text-muted">
        {freeBytes === null ? t("disk.total", { size }) : t("disk.totalAndFree", { size, free: formatSize(freeBytes) })}
      </p>
    </>
  );
}

export function DiskUse(): ReactNode {
  const { t } = useTranslation();
  return (
    <section>
      <SectionHeader title={t("disk.title")} />
      <Card>
        <QueryState query={useQuery(diskQuery)}>{(disk) => <Parts {...disk} />}</QueryState>
      </Card>
    </section>
  );
}
