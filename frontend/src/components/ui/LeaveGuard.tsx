// Asks before discarding input that has no draft, such as a password.

import { useBlocker } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { lazyComponent } from "~/lib/lazyComponent";
import { Button } from "./Button";

const Modal = lazyComponent(async () => (await import("./Modal")).Modal);

export function DiscardQuestion({ onStay, onDiscard }: { onStay: () => void; onDiscard: () => void }): ReactNode {
  const { t } = useTranslation();
  return (
    <Modal label={t("forms.discardAsk")} placement="question" onClose={onStay}>
      <div className="grid gap-4 p-6">
        <h2 className="font-heading font-semibold text-base">{t("forms.discardAsk")}</h2>
        <div className="flex flex-wrap justify-end gap-2">
          <Button onClick={onStay}>{t("forms.keepEditing")}</Button>
          <Button variant="danger" onClick={onDiscard}>
            {t("forms.discard")}
          </Button>
        </div>
      </div>
    </Modal>
  );
}

/** Asks before the page is left or reloaded, if `isUnsaved` says so at that moment. */
export function LeaveGuard({ isUnsaved }: { isUnsaved: () => boolean }): ReactNode {
  const { status, reset, proceed } = useBlocker({
    shouldBlockFn: isUnsaved,
    enableBeforeUnload: isUnsaved,
    withResolver: true,
  });
  return status === "blocked" && <DiscardQuestion onStay={reset} onDiscard={proceed} />;
}
