import { SentIcon } from "@hugeicons/core-free-icons";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { Button } from "~/components/ui/Button";
import { FormError } from "~/components/ui/Fields";
import { Notice } from "~/components/ui/Notice";
import { api, call } from "~/lib/api/client";
import { usePerson, useUsers } from "~/lib/people";
import { useIsReadOnly } from "~/lib/rights";
import { eventTypeName } from "./EventTypesField";
import { Facts, TitleRow } from "./HeaderParts";
import type { Webhook } from "./queries";

interface Props {
  webhook: Webhook;
  onEdit: () => void;
  onNewSecret: (secret: string) => void;
  onDeleted: () => void;
}

export function WebhookHeader({ webhook, onEdit, onNewSecret, onDeleted }: Props): ReactNode {
  const { t } = useTranslation();
  const [dialog, setDialog] = useState<"delete" | "secret">();
  const close = (): void => setDialog(undefined);
  const canDelete = !useIsReadOnly();
  const canChange = usePerson().id === webhook.userId && canDelete;
  const params = { path: { id: webhook.id } };
  const test = useMutation({ mutationFn: () => call(api.POST("/api/webhooks/{id}/test", { params })) });

  const changes = canChange && {
    setEnabled: (enabled: boolean) => call(api.PATCH("/api/webhooks/{id}", { params, body: { enabled } })),
    onEdit,
  };

  return (
    <section aria-label={webhook.name} className="grid grid-cols-1 gap-3">
      <TitleRow
        kind="webhooks"
        name={webhook.name}
        enabled={webhook.enabled}
        onDelete={canDelete ? () => setDialog("delete") : undefined}
        {...changes}
      >
        {canChange && (
          <>
            <Button ignoreDoubleClick icon={SentIcon} disabled={test.isPending} onClick={() => test.mutate()}>
              {t("webhooks.test")}
            </Button>
            <Button onClick={() => setDialog("secret")}>{t("triggers.replaceSecret")}</Button>
          </>
        )}
      </TitleRow>
      <FormError>{test.error?.message}</FormError>
      {!webhook.enabled && (
        <Notice
          tone={webhook.suspension ? "error" : "info"}
          title={t(webhook.suspension ? "webhooks.suspended" : "webhooks.waiting")}
          detail={webhook.suspension}
        />
      )}
      <Facts
        facts={[
          [t("webhooks.host"), webhook.host],
          [t("triggers.fields.eventTypes"), webhook.eventTypes.map(eventTypeName).join(" · ")],
          [t("webhooks.madeBy"), useUsers().find(({ id }) => id === webhook.userId)?.name],
        ]}
      />
      {dialog === "secret" && (
        <ConfirmDialog
          label={t("triggers.replaceSecret")}
          action={t("triggers.replace")}
          effect={t("webhooks.replaceSecretEffect")}
          run={() => call(api.POST("/api/webhooks/{id}/secret", { params })).then(({ secret }) => onNewSecret(secret))}
          onClose={close}
        />
      )}
      {dialog === "delete" && (
        <ConfirmDialog
          label={t("webhooks.delete")}
          action={t("common.delete")}
          effect={t("webhooks.deleteEffect")}
          run={() => call(api.DELETE("/api/webhooks/{id}", { params })).then(onDeleted)}
          onClose={close}
        />
      )}
    </section>
  );
}
