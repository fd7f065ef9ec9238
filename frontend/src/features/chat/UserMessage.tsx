import { PencilEdit02Icon } from "@hugeicons/core-free-icons";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { IconButton } from "~/components/ui/Button";
import { usePreferences } from "~/lib/preferences";

/** What the user wrote, exactly as they wrote it. */
export function UserMessage({
  text,
  files,
  onEdit,
}: {
  text: string;
  files: ReactNode[];
  onEdit?: () => void;
}): ReactNode {
  const { t } = useTranslation();
  const { displayName, avatarDataUrl } = usePreferences();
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
