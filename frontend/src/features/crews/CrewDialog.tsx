import { Add01Icon } from "@hugeicons/core-free-icons";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { describeMode, ModeSelect } from "~/components/domain/ModeSelect";
import { ProjectField } from "~/components/domain/ProjectSelect";
import { Button } from "~/components/ui/Button";
import { FormDialog } from "~/components/ui/Dialog";
import { Labelled, TextArea, TextField } from "~/components/ui/Fields";
import { api, call, type Schemas } from "~/lib/api/client";
import { type SaveRequest, useForm } from "~/lib/form";
import type { Mode } from "~/lib/modes";
import { useProject } from "~/lib/projects";
import type { MaybeDeleted } from "~/lib/useEditedItem";
import { AUTO, MemberFields, type MemberInput, type Roster } from "./MemberFields";
import type { Crew, Template } from "./queries";

const MAX_MEMBERS = 8;

interface Props extends Roster {
  /** The crew to edit. Without it the dialog creates a crew, from `template` if there is one. */
  crew?: MaybeDeleted<Crew>;
  /** The crew's workflow, needed if the crew is deleted elsewhere and saved as new. */
  workflow?: Schemas["WorkflowGraph"] | null;
  template?: Template;
  onSaved: (crew: Crew) => void;
  onClose: () => void;
}

function initialMembers({ crew, template }: Props): MemberInput[] {
  const kept = crew?.members.map(({ id, persona, role, memberModel, backendOverride, systemPrompt, profileName }) => ({
    id,
    persona,
    role,
    model: memberModel,
    backendOverride:
      backendOverride ?? (profileName && profileName !== "default" ? `gateway@${profileName.toLowerCase()}` : null),
    systemPrompt,
    profileName,
  }));
  const memberInputs = kept ?? template?.defaultMembers ?? [{ persona: AUTO, role: "executor" as const }];
  return memberInputs.map((member, key) => ({ ...member, persona: member.persona.toLowerCase(), key }));
}

interface Values {
  name: string;
  goal: string;
  mode: Mode | null;
  projectId: string | null;
  members: MemberInput[];
}

function updateCrew({ id, version }: Crew, { changes, headers }: SaveRequest<Values>): Promise<Schemas["OneCrew"]> {
  return call(api.PATCH("/api/crews/{id}", { params: { path: { id } }, headers, body: { ...changes, version } }));
}

/** Reassigns the steps of removed members to the first remaining member that has an id. */
function reassignOrphanSteps(
  { tasks, edges }: Schemas["WorkflowGraph"],
  members: MemberInput[],
): Schemas["WorkflowGraph"] {
  const ids = members.flatMap(({ id }) => id ?? []);
  const kept = (id: string | null): string | null => (id === null || ids.includes(id) ? id : (ids[0] ?? null));
  return { edges, tasks: tasks.map((task) => ({ ...task, assigneeId: kept(task.assigneeId) })) };
}

export function CrewDialog(props: Props): ReactNode {
  const { t } = useTranslation();
  const { crew, template, agents, backends, onSaved, onClose } = props;

  const members = crew?.members.map(({ displayName, role, memberModel, systemPrompt }) =>
    [displayName, t(`crews.roles.${role}`), memberModel, systemPrompt].filter(Boolean).join(" · "),
  );

  const project = useProject(crew?.projectId);
  const workflow = props.workflow ?? template?.workflow;

  const create = ({ values, headers }: SaveRequest<Values>): Promise<Schemas["OneCrew"]> =>
    call(
      api.POST("/api/crews", {
        headers,
        body: { ...values, workflow: workflow && reassignOrphanSteps(workflow, values.members) },
      }),
    );

  const form = useForm({
    draft: `crew/${crew?.id ?? `new/${template?.id ?? ""}`}`,
    saved: {
      name: (crew ?? template)?.name ?? "",
      goal: crew?.goal ?? template?.defaultGoal ?? "",
      mode: crew?.mode ?? null,
      projectId: crew?.projectId ?? null,
      members: initialMembers(props),
    },
    version: crew?.version,
    isGone: crew?.isGone,
    save: (attempt) => (crew ? updateCrew(crew, attempt) : create(attempt)),
    saveAsNew: create,
    amend: (created, attempt, earlier) => {
      // The earlier request created the members, in the order they were sent. Use the ids that they were given.
      const withCreatedId = (member: MemberInput): MemberInput => ({
        ...member,
        id: created.crew.members[earlier.members.findIndex(({ key }) => key === member.key)]?.id,
      });
      return updateCrew(created.crew, {
        ...attempt,
        changes: { ...attempt.changes, members: attempt.changes.members?.map(withCreatedId) },
      });
    },
    onSaved: (result) => (result ? onSaved(result.crew) : onClose()),
    describe: (field) => {
      if (field === "mode") return describeMode(crew?.mode);
      if (field === "projectId") return { label: t("projects.one"), text: project?.name ?? t("projects.none") };
      if (field !== "members") return { label: t(`crews.fields.${field}`) };
      const label = t("crews.fields.members", { size: members?.length ?? 0, most: MAX_MEMBERS });
      return { label, text: members?.join("\n") };
    },
  });

  const memberInputs = form.values.members;
  const setMembers = (members: MemberInput[]): void => form.set({ members });

  const add = (): void =>
    setMembers([
      ...memberInputs,
      { persona: AUTO, role: "executor", key: Math.max(...memberInputs.map(({ key }) => key)) + 1 },
    ]);

  return (
    <FormDialog
      label={t(crew ? "crews.edit" : "crews.new")}
      action={t(crew ? "common.save" : "crews.create")}
      form={form}
      onClose={onClose}
    >
      <Labelled label={t("crews.fields.name")}>
        <TextField {...form.bind("name")} required autoComplete="off" />
      </Labelled>
      <Labelled label={t("crews.fields.goal")}>
        <TextArea rows={3} {...form.bind("goal")} />
      </Labelled>
      <div className="grid grid-cols-1 gap-2">
        <p className="text-muted">{t("crews.fields.members", { size: memberInputs.length, most: MAX_MEMBERS })}</p>
        {memberInputs.map((member, index) => (
          <MemberFields
            key={member.key}
            member={member}
            number={index + 1}
            agents={agents}
            backends={backends}
            onChange={(change) =>
              setMembers(memberInputs.map((other) => (other === member ? { ...member, ...change } : other)))
            }
            onRemove={
              memberInputs.length > 1 ? () => setMembers(memberInputs.filter((other) => other !== member)) : undefined
            }
          />
        ))}
        <Button
          icon={Add01Icon}
          className="justify-self-start"
          disabled={memberInputs.length >= MAX_MEMBERS}
          onClick={add}
        >
          {t("crews.addMember")}
        </Button>
      </div>
      <ProjectField value={form.values.projectId} onChange={(id) => form.set({ projectId: id || null })} />
      <ModeSelect projectId={form.values.projectId} value={form.values.mode} onChange={(mode) => form.set({ mode })} />
      {template?.workflow && (
        <p className="text-muted">{t("crews.withWorkflow", { steps: template.workflow.tasks.length })}</p>
      )}
    </FormDialog>
  );
}
