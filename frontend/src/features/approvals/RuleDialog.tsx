import { type ReactNode, useId } from "react";
import { useTranslation } from "react-i18next";
import { ProjectField } from "~/components/domain/ProjectSelect";
import { FormDialog } from "~/components/ui/Dialog";
import { Checkbox, Labelled, Select, TextField } from "~/components/ui/Fields";
import { api, call, type Schemas } from "~/lib/api/client";
import { useForm } from "~/lib/form";
import { usePerson } from "~/lib/people";
import { RulePreview } from "./RulePreview";

const EFFECTS = ["deny", "ask", "allow"] as const;

const APPROVER_ROLES = ["admin", "owner"] as const;

interface Props {
  knownTools: string[];
  /** The project that the rule is for at first. */
  projectId?: string;
  /** What the form starts with. */
  suggestion?: Schemas["SuggestedRule"];
  onClose: () => void;
}

/** A draft's key is out of a redaction's reach, so it must not hold the command itself. */
function suggestionKey({ tool, pattern }: Schemas["SuggestedRule"]): string {
  const hash = [...`${tool} ${pattern}`].reduce((sum, sign) => (sum * 31 + sign.charCodeAt(0)) >>> 0, 0);
  return `suggested/${hash}`;
}

export function RuleDialog({ knownTools, projectId = "", suggestion, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const tools = useId();
  const { hasPeople } = usePerson();

  const form = useForm({
    draft: `rule/${suggestion ? suggestionKey(suggestion) : projectId || "new"}`,
    saved: {
      effect: suggestion?.effect ?? "deny",
      tool: suggestion?.tool ?? "terminal",
      pattern: suggestion?.pattern ?? "",
      projectId,
      requiredRole: "",
      secondPerson: false,
    },
    save: ({ values: { requiredRole, secondPerson, ...values }, headers }) => {
      const approver = hasPeople &&
        values.effect === "ask" && { requiredRole: APPROVER_ROLES.find((role) => role === requiredRole), secondPerson };
      return call(
        api.POST("/api/rules", {
          headers,
          body: { ...values, ...approver, projectId: values.projectId || undefined },
        }),
      );
    },
    onSaved: onClose,
  });
  const { effect, tool, pattern } = form.values;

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
      <RulePreview rule={{ effect, tool, pattern, projectId: form.values.projectId || undefined }} />
      <p className="text-muted">{t("rules.help")}</p>
    </FormDialog>
  );
}
