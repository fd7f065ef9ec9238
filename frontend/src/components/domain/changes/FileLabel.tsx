import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { revealHiddenChars } from "~/lib/hiddenChars";
import type { ChangedFile } from "./changeList";
import { isKept } from "./fileFacts";
import { LineCounts } from "./LineCounts";

/** A changed file's path, and in brief what became of it. */
export function FileLabel({ file }: { file: ChangedFile }): ReactNode {
  const { t } = useTranslation();
  return (
    <span className="flex min-w-0 flex-1 flex-wrap items-baseline gap-x-2 py-1 text-xs">
      <span className="wrap-anywhere mr-auto font-mono">{revealHiddenChars(file.path)}</span>
      {!isKept(file) && <span className="text-warning">{t("changes.marks.notKept")}</span>}
      {(file.uncertain || file.mixed) && (
        <span className="text-warning">{t(file.uncertain ? "changes.marks.uncertain" : "changes.marks.mixed")}</span>
      )}
      <span className="text-muted">{t(`changes.kinds.${file.kind}`)}</span>
      <LineCounts {...file} />
    </span>
  );
}
