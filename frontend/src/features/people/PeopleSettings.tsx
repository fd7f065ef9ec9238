import { UserAdd01Icon, UserGroupIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { Card } from "~/components/ui/Card";
import { EmptyState } from "~/components/ui/EmptyState";
import { TextField } from "~/components/ui/Fields";
import { QueryState } from "~/components/ui/QueryState";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { ShowMoreList } from "~/components/ui/ShowMoreList";
import type { Schemas } from "~/lib/api/client";
import { type User, usePerson, usersQuery } from "~/lib/people";
import { InvitationLinkDialog } from "./InvitationLinkDialog";
import { InviteDialog } from "./InviteDialog";
import { PersonRow } from "./PersonRow";

const MOST_WITHOUT_SEARCH = 10;

function PeopleList({ users }: { users: User[] }): ReactNode {
  const { t } = useTranslation();
  const [sought, setSought] = useState("");
  const found = users.filter(({ name }) => name.toLowerCase().includes(sought.trim().toLowerCase()));

  return (
    <div className="grid grid-cols-1 gap-3">
      {users.length > MOST_WITHOUT_SEARCH && (
        <TextField
          type="search"
          aria-label={t("accounts.find")}
          placeholder={t("accounts.find")}
          value={sought}
          onChange={({ target }) => setSought(target.value)}
        />
      )}
      <Card padding="none">
        <ul aria-label={t("screens.people")}>
          <ShowMoreList items={found}>{(user) => <PersonRow key={user.id} user={user} />}</ShowMoreList>
        </ul>
        {found.length === 0 && <p className="px-4 py-3 text-muted">{t("palette.empty")}</p>}
      </Card>
    </div>
  );
}

export function PeopleSettings(): ReactNode {
  const { t } = useTranslation();
  const { hasPeople } = usePerson();
  const query = useQuery({ ...usersQuery, enabled: hasPeople });
  const [isInviting, setInviting] = useState(false);
  const [added, setAdded] = useState<Schemas["OneUser"]>();

  const invite = (
    <Button icon={UserAdd01Icon} onClick={() => setInviting(true)}>
      {t("accounts.invite")}
    </Button>
  );

  return (
    <section>
      {hasPeople ? (
        <>
          <SectionHeader title={t("accounts.title")} subtitle={t("accounts.lead")} action={invite} />
          <QueryState query={query}>{(users) => <PeopleList users={users} />}</QueryState>
        </>
      ) : (
        <Card padding="none">
          <EmptyState
            icon={UserGroupIcon}
            title={t("accounts.alone")}
            description={t("accounts.aloneDetail")}
            action={invite}
          />
        </Card>
      )}
      {isInviting && <InviteDialog onAdded={setAdded} onClose={() => setInviting(false)} />}
      {added?.invitationUrl && (
        <InvitationLinkDialog name={added.user.name} url={added.invitationUrl} onClose={() => setAdded(undefined)} />
      )}
    </section>
  );
}
