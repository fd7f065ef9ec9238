import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Notice } from "~/components/ui/Notice";
import type { Schemas } from "~/lib/api/client";
import { usePerson } from "~/lib/people";
import { useUserName } from "~/lib/userNames";

/** Stands in place of the composer, and says why there is none. */
export function ReadOnlyNotice({ session }: { session: Schemas["Session"] | undefined }): ReactNode {
  const { t } = useTranslation();
  const { canAct } = usePerson();
  const nameOf = useUserName();
  const detail =
    canAct && session ? t("sharing.readOnlyDetail", { name: nameOf(session.ownerId) }) : t("sharing.viewerDetail");
  return (
    <div className="mx-auto mt-auto w-full max-w-chat px-4 pb-4 max-sm:px-2 max-sm:pb-2">
      <Notice tone="info" title={t(session ? "sharing.readOnly" : "sharing.viewer")} detail={detail} />
    </div>
  );
}
