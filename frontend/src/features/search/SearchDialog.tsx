import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Dialog } from "~/components/ui/Dialog";
import { Select, TextField } from "~/components/ui/Fields";
import { stepAnchorOfHit } from "~/lib/stepAnchor";
import { SearchResults } from "./SearchResults";

export function SearchDialog({ session, onClose }: { session?: string; onClose: () => void }): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const [searchText, setSearchText] = useState("");
  const [within, setWithin] = useState(session ?? "");

  return (
    <Dialog label={t("search.title")} onClose={onClose}>
      <div className="flex gap-2 p-3">
        <TextField
          aria-label={t("search.title")}
          placeholder={t("search.title")}
          maxLength={1000}
          className="flex-1"
          value={searchText}
          onChange={({ target }) => setSearchText(target.value)}
        />
        {session && (
          <Select aria-label={t("search.scope")} value={within} onChange={({ target }) => setWithin(target.value)}>
            <option value={session}>{t("search.here")}</option>
            <option value="">{t("search.everywhere")}</option>
          </Select>
        )}
      </div>
      {searchText.trim() && (
        <div className="overflow-y-auto px-2 pb-2">
          <SearchResults
            words={searchText}
            session={within || undefined}
            onOpen={(hit) => {
              onClose();
              void navigate({
                to: "/chat/$sessionKey",
                params: { sessionKey: hit.sessionKey },
                search: { turn: hit.turnPosition, at: undefined },
                hash: stepAnchorOfHit(hit),
              });
            }}
          />
        </div>
      )}
    </Dialog>
  );
}
