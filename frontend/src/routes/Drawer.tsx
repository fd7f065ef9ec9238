import { Cancel01Icon } from "@hugeicons/core-free-icons";
import { useRouter } from "@tanstack/react-router";
import { type ReactNode, useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { IconButton } from "~/components/Button";
import { Dialog } from "~/components/Dialog";
import type { IconShape } from "~/components/Icon";

interface Props {
  icon: IconShape;
  label: string;
  /** Hides the button at widths where the contents have a place of their own. */
  className: string;
  children: ReactNode;
}

/** A button that slides a column in, until a link in it is followed. */
export function Drawer({ icon, label, className, children }: Props): ReactNode {
  const { t } = useTranslation();
  const [[open, setOpen], router] = [useState(false), useRouter()];
  useEffect(() => router.subscribe("onBeforeNavigate", () => setOpen(false)), [router, setOpen]);
  return (
    <>
      <IconButton icon={icon} label={label} className={className} onClick={() => setOpen(true)} />
      {open && (
        <Dialog label={label} place="side" onClose={() => setOpen(false)}>
          {children}
          <IconButton
            icon={Cancel01Icon}
            label={t("common.close")}
            className="absolute top-2 left-full ml-2"
            onClick={() => setOpen(false)}
          />
        </Dialog>
      )}
    </>
  );
}
