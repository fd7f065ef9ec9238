import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";

/** The page around each way of signing in. */
export function SignInFrame({ lead, children }: { lead?: string; children: ReactNode }): ReactNode {
  const { t } = useTranslation();
  return (
    <main className="grid h-full place-items-center overflow-y-auto p-4">
      <div className="grid w-full max-w-xs grid-cols-1 gap-4">
        <img src="icon.svg" alt="" className="size-12" />
        <div>
          <h1 className="font-heading font-semibold text-xl">{t("product")}</h1>
          <p className="wrap-anywhere text-muted">{lead}</p>
        </div>
        {children}
      </div>
    </main>
  );
}
