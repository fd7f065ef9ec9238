import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { QueryState } from "~/components/ui/QueryState";
import type { Schemas } from "~/lib/api/client";
import { ActorName } from "./ActorName";
import { causesQuery } from "./queries";

export function CauseList({ causes }: { causes: Schemas["AuditEntry"][] }): ReactNode {
  const { t } = useTranslation();

  return (
    <>
      <h3 className="mt-1 font-medium text-xs">{t("audit.why")}</h3>
      <ol className="grid gap-1 border-l pl-3 text-muted text-xs">
        {causes.length === 0 && <li>{t("audit.noCause")}</li>}
        {causes.map((cause) => (
          <li key={cause.position} className="wrap-anywhere">
            <span className="font-mono">#{cause.position}</span> {cause.sentence} <ActorName entry={cause} />
          </li>
        ))}
      </ol>
    </>
  );
}

/** An event, and all that led to it. */
export function Causes({ position }: { position: number }): ReactNode {
  return <QueryState query={useQuery(causesQuery(position))}>{(causes) => <CauseList causes={causes} />}</QueryState>;
}
