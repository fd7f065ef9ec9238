import { Cancel01Icon } from "@hugeicons/core-free-icons";
import { useRouter } from "@tanstack/react-router";
import { type ReactNode, useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { IconButton } from "~/components/ui/Button";
import { Dialog } from "~/components/ui/Dialog";
import type { IconShape } from "~/components/ui/Icon";

interface Props {
  icon: IconShape;
  label: string;
  children: ReactNode;
}

/** A button that opens a side panel. The panel closes on navigation. */
export function Drawer({ icon, label, children }: Props): ReactNode {
  const { t } = useTranslation();
  const [open, setOpen] = useState(false);
  const router = useRouter();
  useEffect(() => router.subscribe("onBeforeNavigate", () => setOpen(false)), [router]);

  return (
    <>
      <IconButton icon={icon} label={label} onClick={() => setOpen(true)} />
      {open && (
        <Dialog label={label} placement="side" onClose={() => setOpen(false)}>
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
