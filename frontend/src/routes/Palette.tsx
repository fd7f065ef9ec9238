import { type ReactNode, useEffect } from "react";
import { useTranslation } from "react-i18next";
import { Dialog } from "~/components/Dialog";
import { later } from "~/lib/later";
import { createStore, useStore } from "~/lib/store";

export const isPaletteOpen = createStore(false);

const Commands = later(async () => (await import("./Commands")).Commands);

export function Palette(): ReactNode {
  const { t } = useTranslation();
  useEffect(() => {
    const toggle = (event: KeyboardEvent): void => {
      if (event.key !== "k" || !(event.metaKey || event.ctrlKey)) return;
      event.preventDefault();
      isPaletteOpen.set(!isPaletteOpen.get());
    };
    addEventListener("keydown", toggle);
    return () => removeEventListener("keydown", toggle);
  }, []);
  return (
    useStore(isPaletteOpen) && (
      <Dialog label={t("palette.open")} onClose={() => isPaletteOpen.set(false)}>
        <Commands onRun={() => isPaletteOpen.set(false)} />
      </Dialog>
    )
  );
}
