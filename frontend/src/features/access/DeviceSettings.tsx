import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { Button } from "~/components/ui/Button";
import { Card } from "~/components/ui/Card";
import { QueryState } from "~/components/ui/QueryState";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { SettingsRow } from "~/components/ui/SettingsRow";
import { ShowMoreList } from "~/components/ui/ShowMoreList";
import { StatusBadge } from "~/components/ui/StatusBadge";
import { api, call, type Schemas } from "~/lib/api/client";
import { formatTimeOrDate } from "~/lib/format";
import { deviceName } from "./deviceName";
import { devicesQuery } from "./queries";
import { SignOutButton } from "./SignOutButton";

function DeviceRow({ device }: { device: Schemas["Device"] }): ReactNode {
  const { t } = useTranslation();
  const [isRevoking, setRevoking] = useState(false);
  const { id, current, address, userAgent, method, signedInAt, lastUsedAt, takesNotifications } = device;
  const name = deviceName(userAgent ?? "") || t("devices.unknown");
  const facts = [
    address,
    t(`devices.signedIn.${method ?? "unknown"}`, { when: formatTimeOrDate(signedInAt) }),
    !current && lastUsedAt && t("account.lastUsed", { when: formatTimeOrDate(lastUsedAt) }),
    takesNotifications && t("devices.takesNotifications"),
  ];

  return (
    <SettingsRow label={name} description={facts.filter(Boolean).join(" · ")}>
      {current ? (
        <>
          <StatusBadge tone="complete">{t("devices.current")}</StatusBadge>
          <SignOutButton />
        </>
      ) : (
        <Button aria-label={t("account.revokeNamed", { name })} onClick={() => setRevoking(true)}>
          {t("account.revoke")}
        </Button>
      )}
      {isRevoking && (
        <ConfirmDialog
          label={t("account.revokeAsk", { name })}
          action={t("account.revoke")}
          effect={t("devices.revokeEffect")}
          run={() => call(api.DELETE("/api/me/devices/{id}", { params: { path: { id } } }))}
          onClose={() => setRevoking(false)}
        />
      )}
    </SettingsRow>
  );
}

export function DeviceSettings(): ReactNode {
  const { t } = useTranslation();
  return (
    <section aria-label={t("devices.title")}>
      <SectionHeader title={t("devices.title")} subtitle={t("devices.lead")} />
      <Card padding="none">
        <QueryState query={useQuery(devicesQuery)}>
          {(devices) => (
            <ShowMoreList items={devices.toSorted((a, b) => Number(b.current) - Number(a.current))}>
              {(device) => <DeviceRow key={device.id} device={device} />}
            </ShowMoreList>
          )}
        </QueryState>
      </Card>
    </section>
  );
}
