import { Delete02Icon, PencilEdit01Icon } from "@hugeicons/core-free-icons";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { Button, IconButton } from "~/components/ui/Button";
import { Disclosure } from "~/components/ui/Disclosure";
import { FormError } from "~/components/ui/Fields";
import { QueryState } from "~/components/ui/QueryState";
import { StatusBadge } from "~/components/ui/StatusBadge";
import { ValueList } from "~/components/ui/ValueList";
import { api, call, type Schemas } from "~/lib/api/client";
import { formatCount } from "~/lib/format";
import { ProfileDialog } from "./ProfileDialog";
import { DEFAULT_PROFILE } from "./queries";

function Config({ name }: { name: string }): ReactNode {
  const query = useQuery({
    queryKey: ["profile", name],
    queryFn: () => call(api.GET("/api/profiles/read", { params: { query: { name } } })),
    gcTime: 0,
  });
  return <QueryState query={query}>{({ profile }) => <ValueList value={profile.config} />}</QueryState>;
}

/** `onChat` is set only if the gateway serves this profile. */
export function ProfileCard({
  card,
  onChat,
}: {
  card: Schemas["ProfileCard"];
  onChat?: false | (() => void);
}): ReactNode {
  const { t } = useTranslation();
  const { name, active } = card;
  const [asking, setAsking] = useState<"rename" | "delete">();
  const activate = useMutation({ mutationFn: () => call(api.POST("/api/profiles/activate", { body: { name } })) });
  const search = { profile: name === DEFAULT_PROFILE ? undefined : name };
  const close = () => setAsking(undefined);
  const link = "text-link underline";

  const facts = {
    [t("chat.model")]: [card.provider, card.model].filter(Boolean).join(" · ") || t("providers.unset"),
    [t("screens.skills")]: formatCount(card.skillCount),
    [t("places.chats")]: card.sessionCount === null ? t("profiles.unknown") : formatCount(card.sessionCount),
    ".env": t(card.hasEnv ? "service.yes" : "service.no"),
  };

  return (
    <article aria-label={name} className="wrap-anywhere grid min-w-0 grid-cols-1 gap-3 rounded-lg border bg-card p-4">
      <div className="flex min-h-8 items-center gap-2">
        <h2 className="min-w-0 flex-1 truncate font-heading font-semibold text-base">{name}</h2>
        {active && <StatusBadge tone="complete">{t("profiles.active")}</StatusBadge>}
        {name !== DEFAULT_PROFILE && (
          <IconButton icon={PencilEdit01Icon} label={t("files.rename")} onClick={() => setAsking("rename")} />
        )}
        {name !== DEFAULT_PROFILE && !active && (
          <IconButton icon={Delete02Icon} label={t("common.delete")} onClick={() => setAsking("delete")} />
        )}
      </div>
      <code className="text-muted text-xs">{card.path}</code>
      <dl className="grid grid-cols-[auto_1fr] gap-x-4 gap-y-1">
        {Object.entries(facts).map(([label, value]) => (
          <div key={label} className="contents">
            <dt className="whitespace-nowrap text-muted">{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <div className="flex flex-wrap items-center gap-3">
        {onChat && <Button onClick={onChat}>{t("screens.chat")}</Button>}
        {!active && (
          <Button disabled={activate.isPending} onClick={() => activate.mutate()}>
            {t("profiles.activate")}
          </Button>
        )}
        <Link to="/memory" search={search} className={link}>
          {t("screens.memory")}
        </Link>
        <Link to="/skills" search={search} className={link}>
          {t("screens.skills")}
        </Link>
        <Link to="/settings/$section" params={{ section: "hermes" }} search={search} className={link}>
          {t("places.settings")}
        </Link>
      </div>
      <FormError>{activate.error?.message}</FormError>
      <Disclosure summary="config.yaml" className="-m-2 mt-0">
        <Config name={name} />
      </Disclosure>
      {asking === "rename" && <ProfileDialog oldName={name} onClose={close} />}
      {asking === "delete" && (
        <ConfirmDialog
          label={t("files.deleteNamed", { name })}
          action={t("common.delete")}
          effect={t("profiles.deleteEffect")}
          dependentsOf={{ kind: "backend", id: `gateway@${name.toLowerCase()}` }}
          run={() => call(api.POST("/api/profiles/delete", { body: { name } }))}
          onClose={close}
        />
      )}
    </article>
  );
}
