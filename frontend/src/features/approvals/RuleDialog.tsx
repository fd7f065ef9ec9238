import { type ReactNode, useId } from "react";
import { useTranslation } from "react-i18next";
import { ProjectField } from "~/components/domain/ProjectSelect";
import { FormDialog } from "~/components/ui/Dialog";
import { Checkbox, Labelled, Select, TextField } from "~/components/ui/Fields";
import { api, call } from "~/lib/api/client";
import { useForm } from "~/lib/form";
import { usePerson } from "~/lib/people";

const EFFECTS = ["deny", "ask", "allow"] as const;

const APPROVER_ROLES = ["admin", "owner"] as const;

interface Props {
  knownTools: string[];
  /** The project that the rule is for at first. */
  projectId?: string;
  onClose: () => void;
}

export function RuleDialog({ knownTools, projectId = "", onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const tools = useId();
  const { hasPeople } = usePerson();

  const form = useForm({
    draft: `rule/${projectId || "new"}`,
    saved: { effect: "deny", tool: "terminal", pattern: "", projectId, requiredRole: "", secondPerson: false },
    save: ({ values: { requiredRole, secondPerson, ...values }, headers }) => {
      const effect = EFFECTS.find((effect) => effect === values.effect) ?? "ask";
      const approver = hasPeople &&
        effect === "ask" && { requiredRole: APPROVER_ROLES.find((role) => role === requiredRole), secondPerson };
      return call(
        api.POST("/api/rules", {
          headers,
          body: { ...values, ...approver, effect, projectId: values.projectId || undefined },
        }),
      );
    },
    onSaved: onClose,
  });

  return (
    <FormDialog label={t("rules.add")} action={t("common.save")} form={form} onClose={onClose}>
      <div className="grid grid-cols-2 gap-4">
        <Labelled label={t("rules.effect")}>
          <Select {...form.bind("effect")}>
            {EFFECTS.map((effect) => (
              <option key={effect} value={effect}>
                {t(`rules.effects.${effect}`)}
              </option>
            ))}
          </Select>
        </Labelled>
        <Labelled label={t("analytics.tool")}>
          <TextField {...form.bind("tool")} list={tools} className="font-mono" />
        </Labelled>
      </div>
      <datalist id={tools}>
        {[...knownTools, "*"].map((tool) => (
          <option key={tool} value={tool} />
        ))}
      </datalist>
      <Labelled label={t("rules.pattern")}>
        <TextField
          {...form.bind("pattern")}
          required
          placeholder="git push --force *"
          autoComplete="off"
          spellCheck={false}
          className="font-mono"
        />
      </Labelled>
      <ProjectField
        noneLabel={t("projects.everywhere")}
        value={form.values.projectId}
        onChange={(projectId) => form.set({ projectId })}
      />
      {hasPeople && form.values.effect === "ask" && (
        <>
          <Labelled label={t("approvers.role")}>
            <Select {...form.bind("requiredRole")}>
              <option value="">{t("approvers.anyone")}</option>
              {APPROVER_ROLES.map((role) => (
                <option key={role} value={role}>
                  {t(`approvers.roles.${role}`)}
                </option>
              ))}
            </Select>
          </Labelled>
          <Checkbox
            label={t("approvers.secondPerson")}
            checked={form.values.secondPerson}
            onChange={(secondPerson) => form.set({ secondPerson })}
          />
        </>
      )}
      <p className="text-muted">{t("rules.help")}</p>
    </FormDialog>
  );
}
