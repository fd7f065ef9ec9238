import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { Schemas } from "~/lib/api/client";
import { useUsers } from "~/lib/people";
import { UserMessage } from "./UserMessage";

/** A message that was sent to the running turn. */
export function SteerMessage({ steer: { authorId, text, beforeMessage } }: { steer: Schemas["Steer"] }): ReactNode {
  const { t } = useTranslation();
  const author = useUsers().find(({ id }) => id === authorId);
  return (
    <div className="my-1 grid grid-cols-1 gap-1">
      <UserMessage author={author} text={text} files={[]} />
      <p className="text-right text-muted text-xs">{t(beforeMessage === null ? "steer.waiting" : "steer.delivered")}</p>
    </div>
  );
}
