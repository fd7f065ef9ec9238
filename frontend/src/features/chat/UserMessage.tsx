import { PencilEdit02Icon } from "@hugeicons/core-free-icons";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { IconButton } from "~/components/ui/Button";
import type { Schemas } from "~/lib/api/client";
import { usePerson } from "~/lib/people";
import { usePreferences } from "~/lib/preferences";

/** What the user wrote, exactly as they wrote it. */
export function UserMessage({
  author,
  text,
  files,
  onEdit,
}: {
  /** Unknown for a message that is being sent. */
  author?: Schemas["Author"] | null;
  text: string;
  files: ReactNode[];
  onEdit?: () => void;
}): ReactNode {
  const { t } = useTranslation();
  const preferences = usePreferences();
  const { id, hasPeople } = usePerson();
  // The name and the picture in the preferences are this browser's, so they stand only for the signed-in person.
  const displayName = hasPeople ? author?.name : preferences.displayName;
  const avatarDataUrl = !hasPeople || author?.id === id ? preferences.avatarDataUrl : "";
  return (
    <div className="group/message flex min-w-0 flex-col items-end gap-2 pl-8 sm:pl-16">
      <p className={displayName || avatarDataUrl ? "flex items-center gap-2 text-muted text-xs" : "sr-only"}>
        {displayName || t("chat.user")}
        {avatarDataUrl && <img src={avatarDataUrl} alt="" className="size-6 rounded-full object-cover" />}
      </p>
      {text && (
        <div className="relative max-w-full">
          <p
            dir="auto"
            className="wrap-anywhere max-w-full whitespace-pre-wrap rounded-xl bg-card2 px-4 py-2 leading-relaxed"
          >
            {text}
          </p>
          {onEdit && (
            <IconButton
              data-edit
              icon={PencilEdit02Icon}
              label={t("forks.edit")}
              onClick={onEdit}
              className="absolute right-full bottom-1 opacity-0 pointer-coarse:hidden focus-visible:opacity-100 group-hover/message:opacity-100"
            />
          )}
        </div>
      )}
      {files.length > 0 && <div className="flex max-w-full flex-wrap justify-end gap-2">{files}</div>}
    </div>
  );
}
