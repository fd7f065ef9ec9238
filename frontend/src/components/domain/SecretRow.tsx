import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { FormError, submitHandler, TextField } from "~/components/ui/Fields";
import { LeaveGuard } from "~/components/ui/LeaveGuard";
import { SettingsRow } from "~/components/ui/SettingsRow";

interface Props {
  label: string;
  name: string;
  /** The masked value, if one is set. */
  mask?: string;
  disabled?: boolean;
  /** An empty value removes it. */
  save: (value: string) => Promise<unknown>;
}

/** A value that can be written and never read. */
export function SecretRow({ label, name, mask, disabled, save }: Props): ReactNode {
  const { t } = useTranslation();
  const [typed, setTyped] = useState("");
  const { mutate, error, isPending } = useMutation({ mutationFn: save, onSuccess: () => setTyped("") });

  return (
    <SettingsRow
      label={label}
      description={
        <>
          <code className="text-xs">{name}</code>
          <FormError>{error?.message}</FormError>
          {typed && <LeaveGuard isUnsaved={() => !isPending} />}
        </>
      }
    >
      {(labelling) => (
        <form
          className="flex gap-2"
          onSubmit={submitHandler(() => {
            if (typed) mutate(typed);
          })}
        >
          <TextField
            type="password"
            autoComplete="off"
            className="w-52 font-mono"
            placeholder={mask || t("providers.unset")}
            disabled={disabled}
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
            {...labelling}
          />
          {mask && !typed ? (
            <Button key="remove" className="w-20" disabled={disabled || isPending} onClick={() => mutate("")}>
              {t("common.remove")}
            </Button>
          ) : (
            <Button key="save" type="submit" className="w-20" disabled={!typed || isPending}>
              {t("common.save")}
            </Button>
          )}
        </form>
      )}
    </SettingsRow>
  );
}
