import { Add01Icon, Search01Icon } from "@hugeicons/core-free-icons";
import { useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { shortcutOf } from "~/app/navigation";
import { MissingRequirementMark } from "~/app/requirements";
import { overlay } from "~/app/shellState";
import { MembersOnly } from "~/components/domain/RoleGates";
import { Button } from "~/components/ui/Button";
import { ListItem } from "~/components/ui/ListItem";
import { NoPasswordNotice } from "~/features/access/NoPasswordNotice";
import { SignedInPerson } from "~/features/access/SignedInPerson";
import { NEW_SESSION } from "~/features/chat/queries";
import { NeedsYouBadge } from "~/features/inbox/NeedsYouCount";
import { SessionList } from "~/features/sessions/SessionList";
import { useAsOf } from "~/lib/asOf";
import { keysLabel } from "~/lib/shortcuts";
import { useSupportsTimeTravel } from "./TimeBar";
import { usePlaces } from "./usePlaces";
import { useWhereabouts } from "./useWhereabouts";

function Places(): ReactNode {
  const { t } = useTranslation();
  const current = useWhereabouts().place;
  return (
    <nav aria-label={t("shell.navigation")} className="p-2">
      {usePlaces().map((place) => (
        <ListItem
          key={place.name}
          dense
          to={place.parts[0].path}
          activeOptions={{ exact: true }}
          aria-current={place === current ? "page" : undefined}
          title={keysLabel(shortcutOf(place))}
          icon={place.icon}
          label={t(`places.${place.name}`)}
          trailing={
            place.name === "inbox" ? <NeedsYouBadge /> : <MissingRequirementMark needs={place.parts[0].needs} />
          }
        />
      ))}
    </nav>
  );
}

export function Sidebar({ footer }: { footer?: ReactNode }): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const at = useAsOf();
  const canTravel = useSupportsTimeTravel();

  return (
    <aside aria-label={t("shell.sidebar")} className="flex min-h-0 min-w-0 flex-1 flex-col overflow-y-auto">
      <p className="flex h-14 shrink-0 items-center gap-2 px-4 font-heading font-semibold text-base">
        <img src="icon.svg" alt="" className="size-7" />
        {t("product")}
      </p>
      <div className="flex flex-wrap gap-2 whitespace-nowrap px-2 *:grow">
        <MembersOnly>
          <Button
            icon={Add01Icon}
            onClick={() =>
              navigate({ to: "/chat/$sessionKey", params: { sessionKey: NEW_SESSION }, search: { at: undefined } })
            }
          >
            {t("sessions.new")}
          </Button>
        </MembersOnly>
        <Button
          variant="quiet"
          icon={Search01Icon}
          className="gap-1.5! border border-line-subtle px-1!"
          onClick={() => overlay.set("palette")}
        >
          {t("palette.open")}
          <kbd className="font-normal text-xs pointer-coarse:hidden">{keysLabel("Ctrl+K")}</kbd>
        </Button>
      </div>
      <Places />
      <SessionList at={canTravel ? at : undefined} />
      <div className="p-2 empty:hidden">
        <NoPasswordNotice />
      </div>
      <SignedInPerson />
      {footer}
    </aside>
  );
}
