import { Toast } from "@base-ui/react/toast";
import { Cancel01Icon } from "@hugeicons/core-free-icons";
import i18next from "i18next";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { Schemas } from "~/lib/api";
import { IconButton } from "./Button";

const manager = Toast.createToastManager();

/** For a failure that has no place of its own on the screen. */
export function reportFailure(title: string, error: Error): void {
  manager.add({ title, description: error.message, priority: "high", timeout: 10_000 });
}

/** A copy that could not be removed stays on screen until it is dismissed. */
export function reportRemoval({ events, unreached }: Schemas["Removal"]): void {
  const description = unreached.length > 0 ? i18next.t("audit.unreached", { list: unreached.join(" ") }) : undefined;
  manager.add({ title: i18next.t("audit.removed", { count: events }), description, timeout: description ? 0 : 5000 });
}

function List(): ReactNode {
  const { t } = useTranslation();
  return Toast.useToastManager().toasts.map((toast) => (
    <Toast.Root key={toast.id} toast={toast} className="flex gap-2 rounded-lg border border-muted bg-card p-3 shadow-2">
      <div className="wrap-anywhere min-w-0 flex-1">
        <Toast.Title className="font-medium" />
        <Toast.Description className="text-muted" />
      </div>
      <Toast.Close render={<IconButton icon={Cancel01Icon} label={t("common.close")} />} />
    </Toast.Root>
  ));
}

export function Toasts(): ReactNode {
  const { t } = useTranslation();
  return (
    <Toast.Provider toastManager={manager}>
      <Toast.Portal>
        <Toast.Viewport
          aria-label={t("common.notices")}
          className="fixed top-16 left-1/2 z-10 grid -translate-x-1/2 w-[min(24rem,calc(100vw-2rem))] gap-2"
        >
          <List />
        </Toast.Viewport>
      </Toast.Portal>
    </Toast.Provider>
  );
}
