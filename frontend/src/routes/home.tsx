// What the screens that show a Hermes home have in common.

import { Home01Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { Fragment, type ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { EmptyState } from "~/components/EmptyState";
import { Select } from "~/components/Fields";
import { Loaded } from "~/components/Loaded";
import { connectionQuery } from "~/features/connection/queries";
import { DEFAULT_PROFILE, profilesQuery } from "~/features/profiles/queries";

/** The one that the address names. */
export function useProfile(): string | undefined {
  return useSearch({ strict: false }).profile;
}

export function useHasHome(): boolean {
  return !!useQuery(connectionQuery).data?.capabilities.memory;
}

/** When the address names none, a screen shows the default profile, or else the active one. */
export function ProfileSelect({ followsActive }: { followsActive?: boolean }): ReactNode {
  const [{ t }, navigate, profile] = [useTranslation(), useNavigate(), useProfile()];
  const { profiles = [], activeProfile } = useQuery({ ...profilesQuery, enabled: useHasHome() }).data ?? {};
  const usual = (followsActive && activeProfile) || DEFAULT_PROFILE;
  return (
    (profiles.length > 1 || profile) && (
      <Select
        aria-label={t("profiles.one")}
        value={profile ?? usual}
        className="max-w-32"
        onChange={({ target }) =>
          navigate({ to: ".", search: { profile: target.value === usual ? undefined : target.value } })
        }
      >
        {[...new Set([usual, ...profiles.map(({ name }) => name), profile ?? usual])].map((name) => (
          <option key={name}>{name}</option>
        ))}
      </Select>
    )
  );
}

export function NoHome(): ReactNode {
  const [{ t }, navigate] = [useTranslation(), useNavigate()];
  const action = (
    <Button onClick={() => navigate({ to: "/settings/$section", params: { section: "gateway" } })}>
      {t("setup.title")}
    </Button>
  );
  return (
    <EmptyState icon={Home01Icon} title={t("setup.noHome")} description={t("setup.noHomeDetail")} action={action} />
  );
}

/** Another profile starts what is inside afresh. */
export function NeedsHome({ children }: { children: ReactNode }): ReactNode {
  const profile = useProfile();
  return (
    <Loaded query={useQuery(connectionQuery)}>
      {({ capabilities }) => (capabilities.memory ? <Fragment key={profile}>{children}</Fragment> : <NoHome />)}
    </Loaded>
  );
}
