import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { DiffView } from "~/components/domain/changes/DiffView";
import { Disclosure } from "~/components/ui/Disclosure";
import type { Schemas } from "~/lib/api/client";
import { revealHiddenChars } from "~/lib/hiddenChars";
import type { Comparison } from "./queries";
import { ComparisonSection, Sides } from "./Sides";

const MAX_OPEN_FILES = 3;

export function ComparedFiles({ comparison }: { comparison: Comparison }): ReactNode {
  const { t } = useTranslation();
  const most = Math.max(comparison.original.files.length, comparison.replay.files.length);
  if (most === 0) return null;

  const file = ({ path, kind, diff }: Schemas["ComparedFile"]): ReactNode => (
    <Disclosure
      key={path}
      className="-mx-2"
      startsOpen={most <= MAX_OPEN_FILES}
      summary={
        <>
          <span className="wrap-anywhere min-w-0 flex-1 font-mono text-text text-xs">{revealHiddenChars(path)}</span>
          <span className="shrink-0 text-xs">{t(`changes.kinds.${kind}`)}</span>
        </>
      }
    >
      {diff == null ? (
        <p className="text-muted text-xs">{t("replays.noDiff")}</p>
      ) : (
        <DiffView path={path} diff={diff} />
      )}
    </Disclosure>
  );

  return (
    <ComparisonSection title={t("replays.files")}>
      <p className="text-muted">{t("replays.filesDetail")}</p>
      <Sides>
        {(side) =>
          comparison[side].files.length > 0 ? (
            comparison[side].files.map(file)
          ) : (
            <p className="text-muted">{t("replays.noFiles")}</p>
          )
        }
      </Sides>
    </ComparisonSection>
  );
}
