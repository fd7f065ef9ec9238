import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/ui/Dialog";
import { FormError, Labelled, TextField } from "~/components/ui/Fields";
import { Notice } from "~/components/ui/Notice";
import { api, call, type Schemas } from "~/lib/api/client";
import { useForm } from "~/lib/form";
import { useDebounced } from "~/lib/useDebounced";
import { AGES, describeExpired } from "./expired";

type Ages<T> = Record<(typeof AGES)[number], T>;

function eachAge<T>(value: (age: (typeof AGES)[number]) => T): Ages<T> {
  return Object.fromEntries(AGES.map((age) => [age, value(age)])) as Ages<T>;
}

/** Anything but a whole number of days becomes 0, for which the server says what it takes. */
function daysIn(typed: string): number {
  return /^\d{1,6}$/.test(typed) ? Number(typed) : 0;
}

function policyOf(typed: Ages<string>): Ages<number | undefined> {
  return eachAge((age) => (typed[age] ? daysIn(typed[age]) : undefined));
}

interface Props {
  settings: Schemas["RetentionSettings"];
  onClose: () => void;
}

export function RetentionDialog({ settings: { policy, version }, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const form = useForm({
    draft: "retention",
    saved: eachAge((age) => String(policy[age] ?? "")),
    version,
    save: ({ values, headers, version }) =>
      call(api.PUT("/api/retention", { headers, body: { policy: policyOf(values), version } })),
    onSaved: onClose,
    describe: (age) => ({ label: t(`retention.kinds.${age}`) }),
  });
  const { value: query, isBehind } = useDebounced(policyOf(form.values));
  const { data, error } = useQuery({
    queryKey: ["retention preview", query],
    queryFn: () => call(api.GET("/api/retention/preview", { params: { query } })),
    gcTime: 0,
  });
  const expired = isBehind ? undefined : data?.expired;
  const erases = !!expired && Object.values(expired).some((count) => count > 0);

  return (
    <FormDialog
      label={t("retention.title")}
      action={t(erases ? "retention.saveAndErase" : "common.save")}
      danger={erases}
      form={form}
      // Nobody erases without having seen how much.
      busy={form.busy || !expired}
      onClose={onClose}
    >
      <p className="text-muted">{t("retention.days")}</p>
      {AGES.map((age) => (
        <Labelled key={age} label={t(`retention.kinds.${age}`)}>
          <TextField type="number" min={1} max={36_500} placeholder={t("retention.forEver")} {...form.bind(age)} />
        </Labelled>
      ))}
      <FormError>{error?.message}</FormError>
      {expired && erases && (
        <Notice tone="attention" title={t("retention.erasesNow")} detail={describeExpired(expired)} />
      )}
      {expired && !erases && Object.keys(query).length > 0 && (
        <p className="text-muted">{t("retention.erasesNothing")}</p>
      )}
    </FormDialog>
  );
}
