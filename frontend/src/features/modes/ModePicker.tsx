import clsx from "clsx";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Icon } from "~/components/ui/Icon";
import { lazyComponent } from "~/lib/lazyComponent";
import type { Confinement } from "~/lib/modes";
import { CONFINEMENT_ICONS } from "./icons";
import type { ModeChoice } from "./ModeMenu";

const ModeMenu = lazyComponent(async () => (await import("./ModeMenu")).ModeMenu);

const COLOURS: Partial<Record<Confinement, string>> = {
  full: "text-warning",
  unconfined: "text-warning",
  refused: "text-danger",
};

/** Says in a word what holds for a session, and opens the list of modes. */
export function ModePicker(props: ModeChoice): ReactNode {
  const { t } = useTranslation();
  const [button, setButton] = useState<HTMLElement>();
  const { confinement } = props;

  return (
    <>
      <button
        type="button"
        aria-haspopup="menu"
        aria-expanded={!!button}
        aria-label={t("modes.current", { mode: t(`modes.names.${confinement}`) })}
        title={t(`modes.about.${confinement}`)}
        onClick={({ currentTarget }) => setButton(currentTarget)}
        className={clsx(
          "flex h-8 pointer-coarse:h-10 shrink-0 items-center gap-1.5 rounded-lg px-2 hover:bg-hover",
          COLOURS[confinement] ?? "text-muted",
        )}
      >
        <Icon icon={CONFINEMENT_ICONS[confinement]} />
        {/* A narrow message box has room for one name, and the model's says more than the usual mode's. */}
        <span className={confinement === "workspace" ? "@max-md:hidden" : "@max-md:group-data-steering:hidden"}>
          {t(`modes.names.${confinement}`)}
        </span>
      </button>
      {button && <ModeMenu {...props} anchor={button} onClose={() => setButton(undefined)} />}
    </>
  );
}
