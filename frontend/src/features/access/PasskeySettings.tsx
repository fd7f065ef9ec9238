import { Add01Icon } from "@hugeicons/core-free-icons";
import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { Card } from "~/components/ui/Card";
import { FormDialog } from "~/components/ui/Dialog";
import { Labelled, TextField } from "~/components/ui/Fields";
import { QueryState } from "~/components/ui/QueryState";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { deviceName } from "./deviceName";
import { IdentityRow } from "./IdentityRow";
import { addPasskey, passkeyObstacle } from "./passkeys";
import { identitiesQuery } from "./queries";

function PasskeyDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { t } = useTranslation();
  const add = useMutation({ mutationFn: addPasskey, onSuccess: onClose });
  return (
    <FormDialog
      label={t("passkeys.add")}
      action={t("passkeys.continue")}
      busy={add.isPending}
      error={add.error}
      onSubmit={(field) => add.mutate(field("label"))}
      onClose={onClose}
    >
      <p className="text-muted">{t("passkeys.addEffect", { host: location.hostname })}</p>
      <Labelled label={t("accounts.name")}>
        <TextField name="label" required maxLength={100} defaultValue={deviceName(navigator.userAgent)} />
      </Labelled>
    </FormDialog>
  );
}

export function PasskeySettings(): ReactNode {
  const { t } = useTranslation();
  const query = useQuery({ ...identitiesQuery, select: (all) => all.filter(({ kind }) => kind === "passkey") });
  const [isAdding, setAdding] = useState(false);
  const obstacle = passkeyObstacle();

  const add = !obstacle && (
    <Button icon={Add01Icon} onClick={() => setAdding(true)}>
      {t("passkeys.add")}
    </Button>
  );

  return (
    <section aria-label={t("passkeys.title")}>
      <SectionHeader title={t("passkeys.title")} subtitle={t("passkeys.lead")} action={add} />
      <Card padding="none">
        <QueryState query={query}>
          {(passkeys) => (
            <>
              {passkeys.map((one) => (
                <IdentityRow key={one.id} identity={one} name={one.label || t("passkeys.unnamed")} />
              ))}
              {(obstacle || passkeys.length === 0) && (
                <p className="px-4 py-3 text-muted">
                  {t(obstacle ? `passkeys.obstacles.${obstacle}` : "passkeys.none")}
                </p>
              )}
            </>
          )}
        </QueryState>
      </Card>
      {isAdding && <PasskeyDialog onClose={() => setAdding(false)} />}
    </section>
  );
}
