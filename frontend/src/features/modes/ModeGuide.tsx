import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Card } from "~/components/ui/Card";
import { Icon } from "~/components/ui/Icon";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { SettingsRow } from "~/components/ui/SettingsRow";
import { StatusBadge, type Tone } from "~/components/ui/StatusBadge";
import type { Schemas } from "~/lib/api/client";
import { type Confinement, MODES } from "~/lib/modes";
import { CONFINEMENT_ICONS } from "./icons";

const TONES: Partial<Record<Confinement, Tone>> = { workspace: "complete", ask: "complete", unconfined: "warning" };

function BackendRow({ backend }: { backend: Schemas["Backend"] }): ReactNode {
  const { t } = useTranslation();
  const { id, confinement, confinementReason, enforceableModes } = backend;
  const modes = enforceableModes.map((mode) => t(`modes.names.${mode}`)).join(" · ");
  const reason = confinement === "no_tools" ? undefined : confinementReason;

  const description = (
    <>
      <p>{modes ? t("modes.canEnforce", { modes }) : t(`modes.about.${confinement}`)}</p>
      {reason && <p>{reason}</p>}
    </>
  );

  return (
    <SettingsRow label={id} description={description}>
      <StatusBadge tone={TONES[confinement] ?? "idle"}>{t(`modes.names.${confinement}`)}</StatusBadge>
    </SettingsRow>
  );
}

/** What each mode does, what no mode confines, and which modes each backend can enforce. */
export function ModeGuide({ backends }: { backends: Schemas["Backend"][] }): ReactNode {
  const { t } = useTranslation();
  return (
    <>
      <section>
        <SectionHeader title={t("modes.guide.title")} subtitle={t("modes.guide.lead")} />
        <Card>
          <dl className="grid gap-x-6 gap-y-1 sm:grid-cols-[max-content_1fr] sm:gap-y-3">
            {MODES.map((mode) => (
              <div key={mode} className="contents">
                <dt className="flex items-center gap-2 self-start font-medium">
                  <Icon icon={CONFINEMENT_ICONS[mode]} className="text-muted" />
                  {t(`modes.names.${mode}`)}
                </dt>
                <dd className="text-muted max-sm:mb-2">{t(`modes.guide.${mode}`)}</dd>
              </div>
            ))}
          </dl>
          <p className="mt-4 border-line-subtle border-t pt-4">
            {t("modes.guide.notConfined")}{" "}
            <Link to="/settings/$section" params={{ section: "rules" }} className="text-link underline">
              {t("modes.guide.toRules")}
            </Link>
          </p>
        </Card>
      </section>
      <section>
        <SectionHeader title={t("modes.guide.backends")} subtitle={t("modes.guide.backendsLead")} />
        <Card padding="none">
          {backends.map((backend) => (
            <BackendRow key={backend.id} backend={backend} />
          ))}
        </Card>
      </section>
    </>
  );
}
