import { ReplayIcon } from "@hugeicons/core-free-icons";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { lazyComponent } from "~/lib/lazyComponent";
import type { EditedCall } from "./WhatIfDialog";

const WhatIfDialog = lazyComponent(async () => (await import("./WhatIfDialog")).WhatIfDialog);

export function WhatIfButton(call: EditedCall): ReactNode {
  const { t } = useTranslation();
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button icon={ReplayIcon} onClick={() => setOpen(true)}>
        {t("whatIf.open")}
      </Button>
      {isOpen && <WhatIfDialog {...call} onClose={() => setOpen(false)} />}
    </>
  );
}
