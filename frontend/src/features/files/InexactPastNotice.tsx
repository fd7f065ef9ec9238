import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Notice } from "~/components/ui/Notice";
import { folderQuery } from "./queries";
import type { FileScope } from "./scope";

/** Warns when the checkpoints cannot show the folder exactly as it was. */
export function InexactPastNotice({ scope }: { scope: FileScope }): ReactNode {
  const { t } = useTranslation();
  const isInexact = useQuery(folderQuery(scope, "")).data?.inexact;
  return isInexact && <Notice tone="info" title={t("files.inexact")} detail={t("files.inexactDetail")} />;
}
