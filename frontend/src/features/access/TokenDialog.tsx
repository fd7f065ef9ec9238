import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/ui/Dialog";
import { Checkbox, Labelled, Select, TextField } from "~/components/ui/Fields";
import { api, call, type Schemas } from "~/lib/api/client";
import { useForm } from "~/lib/form";
import { type Person, usePerson } from "~/lib/people";

type Scope = Schemas["TokenScope"];

const DAY_MS = 86_400_000;
const LIFETIMES_IN_DAYS = [7, 30, 90, 365];

function scopesFor({ canAct, isAdmin }: Person): Scope[] {
  if (!canAct) return ["read"];
  const ofMember: Scope[] = ["read", "chat", "tasks", "jobs", "approve", "files"];
  return isAdmin ? [...ofMember, "admin"] : ofMember;
}

export function TokenDialog({ onMade, onClose }: { onMade: (token: string) => void; onClose: () => void }): ReactNode {
  const { t } = useTranslation();
  const offered = scopesFor(usePerson());
  const form = useForm({
    draft: "token/new",
    saved: { name: "", scopes: ["read"] as Scope[], days: "90" },
    save: async ({ values: { name, scopes, days }, headers }) => {
      if (scopes.length === 0) throw new Error(t("tokens.needsScope"));
      const expiresAt = days ? Date.now() + Number(days) * DAY_MS : undefined;
      return call(api.POST("/api/tokens", { body: { name, scopes, expiresAt }, headers }));
    },
    onSaved: (made) => {
      onClose();
      if (made) onMade(made.token);
    },
  });
  const { scopes } = form.values;
  const choose = (scope: Scope, isChosen: boolean): void =>
    form.set({ scopes: offered.filter((other) => (other === scope ? isChosen : scopes.includes(other))) });

  return (
    <FormDialog label={t("tokens.new")} action={t("tokens.make")} form={form} onClose={onClose}>
      <Labelled label={t("accounts.name")}>
        <TextField required maxLength={80} autoComplete="off" {...form.bind("name")} />
      </Labelled>
      <fieldset className="grid min-w-0 grid-cols-1 gap-1">
        <legend className="mb-1 text-muted">{t("tokens.scopes")}</legend>
        {offered.map((scope) => (
          <Checkbox
            key={scope}
            label={`${scope}: ${t(`tokens.scopeEffects.${scope}`)}`}
            checked={scopes.includes(scope)}
            onChange={(isChosen) => choose(scope, isChosen)}
          />
        ))}
      </fieldset>
      <Labelled label={t("tokens.expiry")}>
        <Select {...form.bind("days")}>
          {LIFETIMES_IN_DAYS.map((days) => (
            <option key={days} value={days}>
              {t("tokens.inDays", { days })}
            </option>
          ))}
          <option value="">{t("tokens.never")}</option>
        </Select>
      </Labelled>
    </FormDialog>
  );
}
