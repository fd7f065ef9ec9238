// Toasts. They are in the main bundle, because they must be able to report that the server is unreachable.

import { Cancel01Icon } from "@hugeicons/core-free-icons";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { createStore, useStore } from "~/lib/store";
import { Button, IconButton } from "./Button";

interface Toast {
  title: string;
  detail?: string;
  undo?: () => void;
}

const toasts = createStore<Toast[]>([]);

function dismiss(toast: Toast): void {
  toasts.set(toasts.get().filter((other) => other !== toast));
}

export function dismissToast(title: string): void {
  toasts.set(toasts.get().filter((toast) => toast.title !== title));
}

/** Without `shownMs`, the toast stays until it is dismissed. */
export function showToast(toast: Toast, shownMs?: number): void {
  toasts.set([...toasts.get().filter(({ title }) => title !== toast.title), toast].slice(-3));
  if (shownMs) setTimeout(() => dismiss(toast), shownMs);
}

/** Reports a finished action, with an Undo button. */
export function offerUndo(title: string, undo: () => void): void {
  showToast({ title, undo }, 15_000);
}

/** For a failure that has no place of its own on the screen. */
export function reportFailure(title: string, error: Error): void {
  showToast({ title, detail: error.message }, 10_000);
}

export function Toasts(): ReactNode {
  const { t } = useTranslation();

  return (
    <section
      aria-label={t("common.notices")}
      aria-live="assertive"
      className="fixed top-16 left-1/2 z-10 grid -translate-x-1/2 w-[min(24rem,calc(100vw-2rem))] gap-2"
    >
      {useStore(toasts).map((toast) => (
        <div key={toast.title} className="flex gap-2 rounded-lg border border-muted bg-card p-3 shadow-2">
          <div className="wrap-anywhere min-w-0 flex-1">
            <p className="font-medium">{toast.title}</p>
            <p className="text-muted">{toast.detail}</p>
          </div>
          {toast.undo && (
            <Button
              onClick={() => {
                dismiss(toast);
                toast.undo?.();
              }}
            >
              {t("shortcuts.names.undo")}
            </Button>
          )}
          <IconButton icon={Cancel01Icon} label={t("common.close")} onClick={() => dismiss(toast)} />
        </div>
      ))}
    </section>
  );
}
