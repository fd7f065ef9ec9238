import { Cancel01Icon } from "@hugeicons/core-free-icons";
import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { Button, IconButton } from "~/components/ui/Button";
import { FormError, Select } from "~/components/ui/Fields";
import { Panel } from "~/components/ui/Panel";
import { QueryState } from "~/components/ui/QueryState";
import { ShowMoreList } from "~/components/ui/ShowMoreList";
import { api, call } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";
import { type AsOf, asOfOptions } from "~/lib/asOf";
import type { User } from "~/lib/people";
import { usePerson, useUsers } from "~/lib/people";
import { hasRole } from "~/lib/rights";

/** The people who have joined a project. Admins belong to every project without joining. */
export function ProjectMembers({ projectId: id, at }: { projectId: string; at: AsOf }): ReactNode {
  const { t } = useTranslation();
  const { hasPeople, isAdmin } = usePerson();
  const users = useUsers();
  const [chosenId, setChosenId] = useState("");
  const [removing, setRemoving] = useState<User>();
  const query = useQuery({
    queryKey: ["project members", id, at],
    queryFn: async () =>
      (await call(api.GET("/api/projects/{id}/members", { params: { path: { id }, query: { at: at?.toString() } } })))
        .users,
    enabled: hasPeople,
    meta: refetchOn("user."),
    ...asOfOptions(at),
  });
  const add = useMutation({
    mutationFn: (user: string) =>
      call(api.PUT("/api/projects/{id}/members/{user}", { params: { path: { id, user } } })),
    onSuccess: () => setChosenId(""),
  });
  if (!hasPeople) return null;

  const canChange = isAdmin && at === undefined;
  const candidates = users.filter(
    ({ role, disabled, projectIds }) => !disabled && !hasRole(role, "admin") && !projectIds.includes(id),
  );
  const row = (user: User): ReactNode => (
    <div key={user.id} className="flex min-h-8 items-center gap-2">
      <span className="min-w-0 flex-1 truncate">{user.name}</span>
      <span className="text-muted text-xs">{t(`rights.roles.${user.role}`)}</span>
      {canChange && (
        <IconButton
          icon={Cancel01Icon}
          label={t("members.remove", { name: user.name })}
          onClick={() => setRemoving(user)}
        />
      )}
    </div>
  );

  return (
    <Panel title={t("members.title")}>
      <p className="text-muted">{t("members.lead")}</p>
      <QueryState query={query}>
        {(members) =>
          members.length === 0 ? (
            <p className="text-muted">{t("members.none")}</p>
          ) : (
            <div className="max-h-96 overflow-y-auto">
              <ShowMoreList items={members}>{row}</ShowMoreList>
            </div>
          )
        }
      </QueryState>
      {canChange && candidates.length > 0 && (
        <div className="flex gap-2">
          <Select
            aria-label={t("rights.person")}
            className="flex-1"
            value={chosenId}
            onChange={({ target }) => setChosenId(target.value)}
          >
            <option value="">{t("rights.choosePerson")}</option>
            {candidates.map(({ id, name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </Select>
          <Button disabled={!chosenId || add.isPending} onClick={() => add.mutate(chosenId)}>
            {t("members.add")}
          </Button>
        </div>
      )}
      <FormError>{add.error?.message}</FormError>
      {removing && (
        <ConfirmDialog
          label={t("members.remove", { name: removing.name })}
          action={t("common.remove")}
          effect={t("members.removeEffect")}
          run={() =>
            call(api.DELETE("/api/projects/{id}/members/{user}", { params: { path: { id, user: removing.id } } }))
          }
          onClose={() => setRemoving(undefined)}
        />
      )}
    </Panel>
  );
}
