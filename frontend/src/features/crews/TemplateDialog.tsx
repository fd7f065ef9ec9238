import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { FormDialog } from "~/components/ui/Dialog";
import { Labelled, Select, TextField } from "~/components/ui/Fields";
import { showToast } from "~/components/ui/Toasts";
import { api, call, type Schemas } from "~/lib/api/client";
import { useForm } from "~/lib/form";
import { CATEGORIES, type Crew, crewQuery, type Member } from "./queries";

function templateMemberOf({
  id,
  persona,
  role,
  systemPrompt,
  memberModel,
  backendOverride,
  profileName,
}: Member): Schemas["TemplateMember"] {
  return { id, persona, role, systemPrompt, model: memberModel, backendOverride, profileName };
}

export function TemplateDialog({ crew, onClose }: { crew: Crew; onClose: () => void }): ReactNode {
  const { t } = useTranslation();
  const details = useQuery(crewQuery(crew.id)).data;
  const { tasks = [], edges = [] } = details?.workflow ?? {};

  const form = useForm({
    draft: `template/${crew.id}`,
    saved: { name: crew.name, description: "", category: "engineering" as Schemas["TemplateCategory"] },
    save: ({ values, headers }) => {
      const body = {
        ...values,
        icon: crew.members[0]?.emoji ?? "",
        defaultGoal: crew.goal,
        defaultMembers: crew.members.map(templateMemberOf),
        workflow: tasks.length > 0 ? { tasks, edges } : undefined,
        tags: [],
      };
      return call(api.POST("/api/crews/templates", { headers, body }));
    },
    onSaved: () => {
      showToast({ title: t("crews.templateSaved") }, 5000);
      onClose();
    },
  });

  return (
    <FormDialog
      label={t("crews.saveTemplate")}
      action={t("common.save")}
      form={form}
      busy={form.busy || !details}
      onClose={onClose}
    >
      <Labelled label={t("crews.fields.name")}>
        <TextField required autoComplete="off" {...form.bind("name")} />
      </Labelled>
      <Labelled label={t("crews.fields.description")}>
        <TextField autoComplete="off" {...form.bind("description")} />
      </Labelled>
      <Labelled label={t("crews.fields.category")}>
        <Select {...form.bind("category")}>
          {CATEGORIES.map((category) => (
            <option key={category} value={category}>
              {t(`crews.categories.${category}`)}
            </option>
          ))}
        </Select>
      </Labelled>
      <p className="text-muted">
        {t(form.values.category === "conductor" ? "crews.missionTemplateKeeps" : "crews.templateKeeps")}
      </p>
    </FormDialog>
  );
}
