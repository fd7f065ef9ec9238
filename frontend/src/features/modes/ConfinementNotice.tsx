import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { AdminsOnly } from "~/components/domain/RoleGates";
import { Notice } from "~/components/ui/Notice";
import type { Schemas } from "~/lib/api/client";
import type { Confinement } from "~/lib/modes";

/** Says why a session is unconfined or refused, and links to the fix. */
export function ConfinementNotice({
  backend: { confinementReason },
  confinement,
}: {
  backend: Schemas["Backend"];
  confinement: Confinement;
}): ReactNode {
  const { t } = useTranslation();

  const fix = (
    <AdminsOnly>
      <Link to="/settings/$section" params={{ section: "sandbox" }} className="whitespace-nowrap text-link underline">
        {t("modes.fix")}
      </Link>
    </AdminsOnly>
  );

  if (confinement === "refused") {
    const detail = [confinementReason, t("modes.chooseAnother")].filter(Boolean).join(" ");
    return <Notice tone="error" title={t("modes.about.refused")} detail={detail} actions={fix} />;
  }

  return (
    confinement === "unconfined" && (
      <p className="wrap-anywhere px-2 text-warning text-xs">
        {t("modes.about.unconfined")} {confinementReason} {fix}
      </p>
    )
  );
}
