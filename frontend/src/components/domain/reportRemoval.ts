import i18next from "i18next";
import { showToast } from "~/components/ui/Toasts";
import type { Schemas } from "~/lib/api/client";

export function reportRemoval({ events, unreached }: Schemas["Removal"]): void {
  const detail = unreached.length > 0 ? i18next.t("audit.unreached", { list: unreached.join(" ") }) : undefined;
  showToast({ title: i18next.t("audit.removed", { count: events }), detail }, detail ? undefined : 5000);
}
