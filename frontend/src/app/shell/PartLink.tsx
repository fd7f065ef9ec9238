import { Link, useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { Part } from "~/app/navigation";
import { MissingRequirementMark } from "~/app/requirements";

interface Props {
  part: Part;
  isCurrent: boolean;
  className: string;
}

export function PartLink({ part, isCurrent, className }: Props): ReactNode {
  const { t } = useTranslation();
  const { profile } = useSearch({ strict: false });
  return (
    <Link
      to={part.path}
      search={{ profile: part.hasProfile ? profile : undefined }}
      activeOptions={{ exact: true }}
      aria-current={isCurrent ? "page" : undefined}
      className={className}
    >
      {t(`screens.${part.name}`)}
      <MissingRequirementMark needs={part.needs} />
    </Link>
  );
}
