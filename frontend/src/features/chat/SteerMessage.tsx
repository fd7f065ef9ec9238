import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { Schemas } from "~/lib/api/client";
import { UserMessage } from "./UserMessage";

/** A message that was sent to the running turn. */
export function SteerMessage({ steer: { text, beforeMessage } }: { steer: Schemas["Steer"] }): ReactNode {
  const { t } = useTranslation();
  return (
    <div className="my-1 grid grid-cols-1 gap-1">
      <UserMessage text={text} files={[]} />
      <p className="text-right text-muted text-xs">{t(beforeMessage === null ? "steer.waiting" : "steer.delivered")}</p>
    </div>
  );
}
