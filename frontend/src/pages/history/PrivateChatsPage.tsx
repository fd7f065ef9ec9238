import { useNavigate, useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Page } from "~/app/shell/Page";
import { Select } from "~/components/ui/Fields";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { PrivateChats } from "~/features/sharing/PrivateChats";
import { usePerson, useUsers } from "~/lib/people";

export function PrivateChatsPage(): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const self = usePerson().id;
  const others = useUsers().filter(({ id }) => id !== self);
  const { user: chosenId } = useSearch({ from: "/private-chats" });
  const chosen = others.find(({ id }) => id === chosenId);
  return (
    <Page>
      <section className="grid grid-cols-1 gap-3">
        <SectionHeader title={t("screens.privateChats")} subtitle={t("looks.lead")} />
        <Select
          aria-label={t("rights.person")}
          className="sm:max-w-64"
          value={chosen?.id ?? ""}
          onChange={({ target }) =>
            navigate({ to: "/private-chats", search: { user: target.value || undefined }, replace: true })
          }
        >
          <option value="">{t("rights.choosePerson")}</option>
          {others.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </Select>
        {chosen && <PrivateChats key={chosen.id} user={chosen} />}
      </section>
    </Page>
  );
}
