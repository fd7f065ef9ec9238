// The one form that starts work: a task, and who does it.

import { useQuery } from "@tanstack/react-query";
import { Link, type NavigateOptions, useNavigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { ModeSelect } from "~/components/domain/ModeSelect";
import { ProjectField } from "~/components/domain/ProjectSelect";
import { WorktreeCheckbox } from "~/components/domain/worktrees/WorktreeCheckbox";
import { FormDialog } from "~/components/ui/Dialog";
import { Labelled, Select, TextArea } from "~/components/ui/Fields";
import { Notice } from "~/components/ui/Notice";
import { QueryState } from "~/components/ui/QueryState";
import { SegmentedControl } from "~/components/ui/SegmentedControl";
import { agentsQuery } from "~/features/agents/queries";
import { Supervision } from "~/features/approvals/Supervision";
import { backendsQuery } from "~/features/backends/queries";
import { CrewRunFields } from "~/features/crews/CrewRunFields";
import { type CrewRunOptions, DEFAULT_CREW_RUN, resolveCrewRun, startCrewRun } from "~/features/crews/crewRun";
import { crewQuery, crewsQuery, templatesQuery } from "~/features/crews/queries";
import { useHasUnsavedWorkflow } from "~/features/crews/useWorkflowDraft";
import { MissionFields } from "~/features/missions/MissionFields";
import type { MissionValues } from "~/features/missions/missionValues";
import { startMission } from "~/features/missions/startMission";
import { startCard } from "~/features/tasks/startCard";
import { translatedRole, translateTemplate } from "~/lib/builtInTranslations";
import { type SaveRequest, useForm } from "~/lib/form";
import type { Mode } from "~/lib/modes";
import { useProjects } from "~/lib/projects";

const DOERS = ["agent", "crew", "plan"] as const;

/** `goal` is the task, whoever does it. */
export interface WorkValues extends MissionValues {
  who: (typeof DOERS)[number];
  /** Empty for the project's agent, or else the first in the list. An empty `crewId` is the first too. */
  agentId: string;
  mode: Mode | null;
  /** A card in a repository gets a worktree unless this is false. */
  cardWorktree: boolean;
  crewId: string;
  crewRun: CrewRunOptions;
}

const BLANK: WorkValues = {
  goal: "",
  who: "agent",
  agentId: "",
  mode: null,
  projectId: "",
  cardWorktree: true,
  worktrees: false,
  crewId: "",
  crewRun: DEFAULT_CREW_RUN,
  personas: [],
  settings: {},
};

interface Props {
  initialValues?: Partial<WorkValues>;
  /** The id of the crew, member, template or mission that `initialValues` come from. Each has its own draft. */
  source?: string;
  /** Where a new crew run is shown, in place of its own page. */
  crewRunAddress?: (crewId: string, id: string) => NavigateOptions;
  onClose: () => void;
}

export function StartWorkDialog({ initialValues, source, crewRunAddress, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const navigate = useNavigate();
  const agents = useQuery(agentsQuery());
  const crews = useQuery(crewsQuery());
  const backends = useQuery(backendsQuery).data ?? [];
  const templates = useQuery(templatesQuery).data?.map(translateTemplate) ?? [];

  /** Starts the work, and returns where it can be watched. */
  const start = async ({ values, headers }: SaveRequest<WorkValues>): Promise<NavigateOptions> => {
    if (!values.goal.trim()) throw new Error(t("work.noTask"));
    if (values.who === "plan") return { to: "/conductor", search: { mission: await startMission(values, headers) } };
    if (values.who === "crew" && details) {
      const id = await startCrewRun(values.goal, details, values.crewRun, headers);
      return crewRunAddress?.(details.crew.id, id) ?? { to: "/dispatches/$id", params: { id } };
    }
    if (values.who !== "agent" || !agent) throw new Error(t("work.nobody"));
    // A card finds its agent by name, so a name that two agents have would not say which.
    const hasNamesake = agents.data?.some(
      ({ id, name }) => id !== agent.id && name.toLowerCase() === agent.name.toLowerCase(),
    );
    const fields = {
      assignee: hasNamesake ? agent.id : agent.name,
      mode: values.mode,
      projectId: values.projectId || null,
      worktree: values.cardWorktree ? null : false,
    };
    return { to: "/tasks/$id", params: { id: await startCard(values.goal, fields, headers) } };
  };

  const form = useForm<WorkValues, NavigateOptions>({
    draft: `work/${source ?? "new"}`,
    about: source,
    saved: { ...BLANK, ...initialValues },
    save: start,
    onSaved: (address) => {
      onClose();
      if (address) void navigate(address);
    },
  });

  const { who, agentId, crewId, crewRun, mode, projectId, cardWorktree } = form.values;
  const projects = useProjects();
  // If the chosen one has been deleted, no other takes the work unasked.
  const projectAgent = agents.data?.find(({ id }) => id === projects.find(({ id }) => id === projectId)?.agentId);
  const agent = (!agentId && projectAgent) || agents.data?.find(({ id }) => !agentId || id === agentId);
  const crew = crews.data?.find(({ id }) => !crewId || id === crewId);
  const crewDetails = useQuery({ ...crewQuery(crew?.id ?? ""), enabled: !!crew && who === "crew" });
  const crewProject = projects.find(({ id }) => id === crew?.projectId);
  const details = crew && crewDetails.data;
  // A crew run follows the saved workflow, so it is blocked while the canvas has unsaved changes.
  const hasUnsavedWorkflow =
    useHasUnsavedWorkflow(crew?.id ?? "") && !!details && resolveCrewRun(details, crewRun).strategy === "dag";
  const isReady = { agent: !!agent, crew: !!details && !hasUnsavedWorkflow, plan: true }[who];

  const agentFields = (
    <QueryState query={agents}>
      {(all) => (
        <>
          <ProjectField value={projectId} onChange={(projectId) => form.set({ projectId, worktrees: false })} />
          <WorktreeCheckbox
            projectId={projectId}
            checked={cardWorktree}
            onChange={(cardWorktree) => form.set({ cardWorktree })}
          />
          <Labelled label={t("work.agent")}>
            <Select value={agent?.id ?? ""} onChange={({ target }) => form.set({ agentId: target.value })}>
              {!agent && <option value="">{t("work.nobody")}</option>}
              {all.map((one) => (
                <option key={one.id} value={one.id}>{`${one.emoji} ${one.name} · ${translatedRole(one)}`}</option>
              ))}
            </Select>
          </Labelled>
          <ModeSelect
            projectId={projectId}
            value={mode}
            backend={backends[0]}
            onChange={(mode) => form.set({ mode })}
          />
        </>
      )}
    </QueryState>
  );

  const crewFields = (
    <QueryState query={crews}>
      {(all) =>
        all.length === 0 ? (
          <Notice
            tone="info"
            title={t("crews.empty")}
            actions={
              <Link to="/crews" className="text-link underline" onClick={onClose}>
                {t("work.makeCrew")}
              </Link>
            }
          />
        ) : (
          <>
            <Labelled label={t("work.crew")}>
              <Select
                value={crew?.id ?? ""}
                onChange={({ target }) =>
                  form.set({ crewId: target.value, crewRun: { ...crewRun, strategy: "", target: "all" } })
                }
              >
                {!crew && <option value="">{t("work.nobody")}</option>}
                {all.map(({ id, name }) => (
                  <option key={id} value={id}>
                    {name}
                  </option>
                ))}
              </Select>
            </Labelled>
            {crewProject && <p className="text-muted">{t("projects.crewWorksIn", { name: crewProject.name })}</p>}
            {crew && (
              <QueryState query={crewDetails}>
                {(details) => (
                  <CrewRunFields details={details} options={crewRun} onChange={(crewRun) => form.set({ crewRun })} />
                )}
              </QueryState>
            )}
            {hasUnsavedWorkflow && (
              <Notice tone="info" title={t("crews.workflowUnsaved")} detail={t("crews.workflowUnsavedDetail")} />
            )}
          </>
        )
      }
    </QueryState>
  );

  const missionFields = (
    <MissionFields
      values={form.values}
      templates={templates.filter(({ templateType, isBuiltIn }) => templateType === "conductor" && isBuiltIn)}
      backends={backends}
      supervision={(backend) => <Supervision backend={backend} />}
      onChange={form.set}
    />
  );

  return (
    <FormDialog
      label={t("work.start")}
      action={t("work.submit")}
      form={form}
      busy={form.busy || !isReady}
      onClose={onClose}
    >
      <Labelled label={t("work.task")}>
        <TextArea rows={5} required placeholder={t("work.placeholder")} {...form.bind("goal")} />
      </Labelled>
      <div className="grid justify-items-start gap-1">
        <p className="text-muted">{t("work.who")}</p>
        <SegmentedControl
          label={t("work.who")}
          choices={DOERS.map((name) => [name, t(`work.doers.${name}`)])}
          value={who}
          onChange={(who) => form.set({ who })}
        />
        <p className="text-muted text-xs">{t(`work.effects.${who}`)}</p>
      </div>
      {{ agent: agentFields, crew: crewFields, plan: missionFields }[who]}
    </FormDialog>
  );
}
