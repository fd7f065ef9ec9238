import { useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Select } from "~/components/ui/Fields";
import { DEFAULT_PROFILE, profilesQuery } from "~/features/profiles/queries";
import { usePerson } from "~/lib/people";
import { useProfile } from "./profileParam";
import { useHasHome } from "./RequireHome";

/** With no profile in the URL, it shows the default profile, or the active one if `followsActive` is set. */
export function ProfileSelect({ followsActive }: { followsActive?: boolean }): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const profile = useProfile();
  const { isAdmin } = usePerson();
  const { profiles = [], activeProfile } = useQuery({ ...profilesQuery, enabled: useHasHome() && isAdmin }).data ?? {};
  const implicitProfile = (followsActive && activeProfile) || DEFAULT_PROFILE;

  return (
    isAdmin &&
    (profiles.length > 1 || profile) && (
      <Select
        aria-label={t("profiles.one")}
        value={profile ?? implicitProfile}
        className="max-w-32"
        onChange={({ target }) =>
          navigate({ to: ".", search: { profile: target.value === implicitProfile ? undefined : target.value } })
        }
      >
        {[...new Set([implicitProfile, ...profiles.map(({ name }) => name), profile ?? implicitProfile])].map(
          (name) => (
            <option key={name}>{name}</option>
          ),
        )}
      </Select>
    )
  );
}
