import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Labelled, TextField } from "~/components/ui/Fields";
import { dropDraft, saveDraft, useDraft } from "~/lib/drafts";
import type { Approval } from "./queries";

export const reasonDraftKey = ({ id }: Approval): string => `denial/${id}`;

/** The optional reason for a denial. It is kept as a draft, which the card reads when it denies. */
export function DenialReason({ approval, onDeny }: { approval: Approval; onDeny: () => void }): ReactNode {
  const { t } = useTranslation();
  const key = reasonDraftKey(approval);
  const reason = useDraft<string>(key);
  const [isOpened, setOpened] = useState(false);

  if (!isOpened && reason === undefined) {
    return (
      <button type="button" className="justify-self-end text-link text-xs underline" onClick={() => setOpened(true)}>
        {t("approvals.addReason")}
      </button>
    );
  }

  return (
    <Labelled label={t("approvals.denialReason")}>
      <TextField
        autoFocus={isOpened}
        autoComplete="off"
        data-own-escape
        value={reason ?? ""}
        onFocus={() => setOpened(true)}
        onChange={({ target }) =>
          target.value ? saveDraft(key, target.value, { about: approval.sessionKey }) : dropDraft(key)
        }
        onKeyDown={({ key: pressed }) => {
          if (pressed === "Enter" && reason?.trim()) onDeny();
        }}
      />
    </Labelled>
  );
}
