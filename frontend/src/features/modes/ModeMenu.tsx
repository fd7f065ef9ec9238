import { Menu as Base } from "@base-ui/react/menu";
import { RefreshIcon, Settings02Icon, Tick02Icon } from "@hugeicons/core-free-icons";
import { useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { AdminsOnly } from "~/components/domain/RoleGates";
import { Icon, type IconShape } from "~/components/ui/Icon";
import type { Schemas } from "~/lib/api/client";
import { asMode, type Confinement, type Mode } from "~/lib/modes";
import { CONFINEMENT_ICONS } from "./icons";

const ITEM = "flex cursor-pointer gap-2 rounded-md p-2 -outline-offset-2 data-highlighted:bg-active";

export interface ModeChoice {
  backend: Schemas["Backend"];
  /** What holds now. */
  confinement: Confinement;
  /** Null for the default. */
  chosen: Mode | null;
  onChange: (mode: Mode | null) => void;
}

interface Props extends ModeChoice {
  anchor: HTMLElement;
  onClose: () => void;
}

export function ModeMenu({ backend, confinement, chosen, onChange, anchor, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const { enforceableModes, confinementReason } = backend;
  const isListed = enforceableModes.some((mode) => mode === confinement);
  const hasTools = confinement !== "no_tools" && confinement !== "unknown";
  const note = [!isListed && t(`modes.about.${confinement}`), hasTools && confinementReason].filter(Boolean).join(" ");

  const item = (mode: Mode | "", icon: IconShape, name: string, about: string): ReactNode => (
    <Base.RadioItem key={mode} value={mode} label={name} closeOnClick className={ITEM}>
      <Icon icon={icon} className="mt-0.5 text-muted" />
      <span className="grid min-w-0 flex-1">
        <span className="font-medium">{name}</span>
        <span className="text-muted text-xs">{about}</span>
      </span>
      <span className="mt-0.5 w-4 shrink-0">
        <Base.RadioItemIndicator>
          <Icon icon={Tick02Icon} />
        </Base.RadioItemIndicator>
      </span>
    </Base.RadioItem>
  );

  return (
    <Base.Root
      open
      onOpenChange={(open) => {
        if (!open) onClose();
      }}
    >
      <Base.Portal>
        <Base.Positioner anchor={anchor} side="top" sideOffset={4} align="start">
          <Base.Popup
            aria-label={t("modes.title")}
            finalFocus={() => anchor}
            onKeyDown={(event) => {
              if (event.key !== "Tab") return;
              event.preventDefault();
              onClose();
            }}
            className="max-h-(--available-height) w-[min(28rem,calc(100vw-1rem))] overflow-y-auto rounded-lg border bg-card p-1 shadow-2 outline-none"
          >
            <Base.RadioGroup value={chosen ?? ""} onValueChange={(value: string) => onChange(asMode(value))}>
              {(enforceableModes.length > 0 || chosen) &&
                item(
                  "",
                  RefreshIcon,
                  chosen ? t("modes.default") : t("modes.namedDefault", { mode: t(`modes.names.${confinement}`) }),
                  t("modes.followsDefault", { mode: t(`modes.names.${backend.confinement}`) }),
                )}
              {enforceableModes.map((mode) =>
                item(mode, CONFINEMENT_ICONS[mode], t(`modes.names.${mode}`), t(`modes.about.${mode}`)),
              )}
            </Base.RadioGroup>
            {note && <p className="wrap-anywhere p-2 text-muted text-xs">{note}</p>}
            <AdminsOnly>
              <Base.Separator className="my-1 h-px bg-line-subtle" />
              <Base.Item
                className={`${ITEM} items-center text-muted`}
                onClick={() => navigate({ to: "/settings/$section", params: { section: "sandbox" } })}
              >
                <Icon icon={Settings02Icon} />
                {t("modes.openSettings")}
              </Base.Item>
            </AdminsOnly>
          </Base.Popup>
        </Base.Positioner>
      </Base.Portal>
    </Base.Root>
  );
}
