import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Labelled, TextField } from "~/components/Fields";
import { type Approval, folderName } from "./queries";

interface Props {
  approval: Approval;
  /** `undefined` until the user widens it. */
  pattern?: string;
  onChange: (pattern?: string) => void;
}

/** What a lasting approval of this request would cover. */
export function Reach({ approval: { action, folder, canWiden }, pattern, onChange }: Props): ReactNode {
  const { t } = useTranslation();
  const isWidened = pattern !== undefined;
  return (
    <>
      {isWidened && (
        <Labelled label={t("approvals.pattern")}>
          <TextField
            autoFocus
            value={pattern}
            onChange={({ target }) => onChange(target.value)}
            data-own-escape
            onKeyDown={({ key }) => key === "Escape" && onChange(undefined)}
            autoComplete="off"
            spellCheck={false}
            className="font-mono"
          />
        </Labelled>
      )}
      <p className="wrap-anywhere text-muted text-xs">
        {t(isWidened ? "approvals.coversPattern" : "approvals.covers", { folder: folderName(folder ?? ".") })}{" "}
        {canWiden && !action.includes("\n") && (
          <button
            type="button"
            className="text-link underline"
            onClick={() => onChange(isWidened ? undefined : action)}
          >
            {t(isWidened ? "approvals.narrow" : "approvals.widen")}
          </button>
        )}
      </p>
    </>
  );
}
