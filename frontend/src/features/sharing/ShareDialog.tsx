import { Cancel01Icon } from "@hugeicons/core-free-icons";
import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { Button, IconButton } from "~/components/ui/Button";
import { Dialog } from "~/components/ui/Dialog";
import { FormError, Select } from "~/components/ui/Fields";
import { QueryState } from "~/components/ui/QueryState";
import type { Schemas } from "~/lib/api/client";
import { api, call } from "~/lib/api/client";
import { refresh } from "~/lib/api/queries";
import { useUsers } from "~/lib/people";
import { useProjects } from "~/lib/projects";
import { sharingQuery } from "~/lib/sharing";
import { useShareName } from "./useShareName";

type Share = Schemas["Share"];

const LEVELS = ["read", "take_part"] as const;

const idOf = ({ userId, projectId }: Share): string => userId ?? projectId ?? "";

interface AccessProps {
  label: string;
  value: Share["access"];
  canTakePart: boolean;
  onChange: (access: Share["access"]) => void;
}

function AccessSelect({ label, value, canTakePart, onChange }: AccessProps): ReactNode {
  const { t } = useTranslation();
  return (
    <Select
      aria-label={label}
      value={canTakePart ? (value ?? "read") : "read"}
      onChange={({ target }) => onChange(LEVELS[target.selectedIndex] ?? "read")}
    >
      {LEVELS.filter((level) => canTakePart || level === "read").map((level) => (
        <option key={level} value={level}>
          {t(`sharing.levels.${level}`)}
        </option>
      ))}
    </Select>
  );
}

function Shares({ sessionKey: key, sharing }: { sessionKey: string; sharing: Schemas["Sharing"] }): ReactNode {
  const { t } = useTranslation();
  const users = useUsers();
  const projects = useProjects();
  const shareName = useShareName();
  const [chosenId, setChosenId] = useState("");
  const [access, setAccess] = useState<Share["access"]>("read");
  const change = useMutation({
    mutationFn: (body: Share) => call(api.POST("/api/sessions/{key}/sharing", { params: { path: { key } }, body })),
    onSuccess: () => refresh(sharingQuery(key).queryKey),
  });

  const candidates = [
    ...users
      .filter(({ id, disabled }) => !disabled && id !== sharing.ownerId)
      .map(({ id }): Share => ({ userId: id, access })),
    ...projects.filter(({ archived }) => !archived).map(({ id }): Share => ({ projectId: id, access })),
  ].filter((candidate) => sharing.shares.every((share) => idOf(share) !== idOf(candidate)));
  const chosen = candidates.find((candidate) => idOf(candidate) === chosenId);
  const canTakePart = (share?: Share): boolean => users.find(({ id }) => id === share?.userId)?.role !== "viewer";

  const add = (share: Share): void =>
    change.mutate(canTakePart(share) ? share : { ...share, access: "read" }, { onSuccess: () => setChosenId("") });

  return (
    <>
      <p className="text-muted">{t("sharing.lead")}</p>
      <div className="flex flex-wrap gap-2">
        <Select
          aria-label={t("sharing.with")}
          className="min-w-40 flex-1 max-sm:basis-full"
          value={chosen ? chosenId : ""}
          onChange={({ target }) => setChosenId(target.value)}
        >
          <option value="">{t("sharing.choose")}</option>
          {candidates.map((share) => (
            <option key={idOf(share)} value={idOf(share)}>
              {shareName(share)}
            </option>
          ))}
        </Select>
        <AccessSelect
          label={t("sharing.access")}
          value={access}
          canTakePart={canTakePart(chosen)}
          onChange={setAccess}
        />
        <Button variant="primary" disabled={!chosen || change.isPending} onClick={() => chosen && add(chosen)}>
          {t("sharing.share")}
        </Button>
      </div>
      <FormError>{change.error?.message}</FormError>
      {sharing.shares.length === 0 && <p>{t("sharing.private")}</p>}
      <ul className="grid grid-cols-1 gap-2 empty:hidden">
        {sharing.shares.map((share) => (
          <li key={idOf(share)} className="flex items-center gap-2">
            <span className="min-w-0 flex-1 truncate">{shareName(share)}</span>
            <AccessSelect
              label={t("sharing.accessOf", { name: shareName(share) })}
              value={share.access}
              canTakePart={canTakePart(share)}
              onChange={(access) => change.mutate({ ...share, access })}
            />
            <IconButton
              icon={Cancel01Icon}
              label={t("sharing.stop", { name: shareName(share) })}
              onClick={() => change.mutate({ ...share, access: null })}
            />
          </li>
        ))}
      </ul>
    </>
  );
}

export function ShareDialog({ sessionKey, onClose }: { sessionKey: string; onClose: () => void }): ReactNode {
  const { t } = useTranslation();
  return (
    <Dialog label={t("sharing.title")} onClose={onClose}>
      <div className="grid grid-cols-1 gap-4 p-6">
        <h2 className="font-heading font-semibold text-base">{t("sharing.title")}</h2>
        <QueryState query={useQuery(sharingQuery(sessionKey))}>
          {(sharing) =>
            sharing.followsWork ? (
              <p className="text-muted">{t("sharing.followsWork")}</p>
            ) : (
              <Shares sessionKey={sessionKey} sharing={sharing} />
            )
          }
        </QueryState>
        <Button className="justify-self-end" onClick={onClose}>
          {t("common.close")}
        </Button>
      </div>
    </Dialog>
  );
}
