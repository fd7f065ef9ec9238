import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Labelled, TextField } from "~/components/ui/Fields";
import { type Approval, folderName } from "./queries";

interface Props {
  approval: Approval;
  /** Undefined until the user chooses to approve a pattern instead of the exact command. */
  pattern?: string;
  onChange: (pattern?: string) => void;
}

/** Explains what a grant for this request would cover, and lets the user widen it. */
export function GrantCoverage({ approval: { action, folder, canWiden }, pattern, onChange }: Props): ReactNode {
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
            onKeyDown={({ key }) => {
              if (key === "Escape") onChange(undefined);
            }}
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
