import { Add01Icon, Cancel01Icon } from "@hugeicons/core-free-icons";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { BackendSelect } from "~/components/BackendSelect";
import { Button, IconButton } from "~/components/Button";
import { FormDialog } from "~/components/Dialog";
import { Disclosure } from "~/components/Disclosure";
import { Labelled, Select, TextArea, TextField } from "~/components/Fields";
import { ModelSelect } from "~/components/ModelSelect";
import { api, call, type Schemas } from "~/lib/api";
import { roleOf } from "~/lib/builtIn";
import { type Attempt, useForm } from "~/lib/form";
import type { Current } from "~/lib/useCurrent";
import { type Crew, ROLES, type Template } from "./queries";

const MAX_MEMBERS = 8;
const AUTO = "auto";

type Seat = Schemas["MemberFields"] & { persona: string; key: number };

export interface Roster {
  agents: Schemas["Agent"][];
  backends: Schemas["Backend"][];
}

interface Props extends Roster {
  /** The one to change. Without it a new one is made, from the template if there is one. */
  crew?: Current<Crew>;
  /** Of `crew`, for the case that it has to be saved as new. */
  workflow?: Schemas["Graph"] | null;
  template?: Template;
  onSaved: (crew: Crew) => void;
  onClose: () => void;
}

function seatsOf({ crew, template }: Props): Seat[] {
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
  const seats = kept ?? template?.defaultMembers ?? [{ persona: AUTO, role: "executor" as const }];
  return seats.map((seat, key) => ({ ...seat, persona: seat.persona.toLowerCase(), key }));
}

interface SeatProps extends Roster {
  seat: Seat;
  number: number;
  onChange: (change: Partial<Seat>) => void;
  onRemove: (() => void) | undefined;
}

function SeatFields({ seat, number, agents, backends, onChange, onRemove }: SeatProps): ReactNode {
  const { t } = useTranslation();
  // A name means the first agent that has it, so a namesake goes by its id.
  const named = (name: string): Schemas["Agent"] | undefined =>
    agents.find((agent) => agent.name.toLowerCase() === name);
  const handle = ({ id, name }: Schemas["Agent"]): string =>
    named(name.toLowerCase())?.id === id ? name.toLowerCase() : id;
  const agent = agents.find((agent) => handle(agent) === seat.persona);
  const backend = backends.find(({ id }) => id === seat.backendOverride) ?? backends[0];
  return (
    <fieldset aria-label={t("crews.member", { number })} className="min-w-0 rounded-lg border border-line-subtle p-2">
      <div className="flex gap-2">
        <Select
          aria-label={t("crews.fields.agent")}
          value={seat.persona}
          onChange={({ target }) => onChange({ persona: target.value })}
          className="flex-1"
        >
          <option value={AUTO}>{t("crews.bestMatch")}</option>
          {!agent && seat.persona !== AUTO && (
            <option value={seat.persona}>
              {agents.some(({ specialties }) => specialties.some((tag) => tag.toLowerCase() === seat.persona))
                ? seat.persona
                : t("crews.notInLibrary", { name: seat.persona })}
            </option>
          )}
          {agents.map((agent) => (
            <option key={agent.id} value={handle(agent)}>{`${agent.emoji} ${agent.name} · ${roleOf(agent)}`}</option>
          ))}
        </Select>
        <Select
          aria-label={t("crews.fields.role")}
          value={seat.role ?? "executor"}
          onChange={({ target }) => onChange({ role: ROLES.find((role) => role === target.value) })}
        >
          {ROLES.map((role) => (
            <option key={role} value={role}>
              {t(`crews.roles.${role}`)}
            </option>
          ))}
        </Select>
        <IconButton icon={Cancel01Icon} label={t("common.remove")} disabled={!onRemove} onClick={onRemove} />
      </div>
      <Disclosure summary={<span className="text-xs">{t("crews.overrides")}</span>} className="-mb-1">
        {backends.length > 1 && (
          <BackendSelect
            value={seat.backendOverride || backend?.id}
            backends={backends}
            onChange={(id) => onChange({ backendOverride: id, profileName: id.split("@")[1] ?? null, model: "" })}
          />
        )}
        <Labelled label={t(agent?.model ? "crews.fields.agentsModel" : "crews.fields.model")}>
          <ModelSelect
            value={agent?.model ?? seat.model ?? ""}
            disabled={!!agent?.model}
            models={backend?.models ?? []}
            onChange={(model) => onChange({ model })}
          />
        </Labelled>
        <Labelled label={t("crews.fields.prompt")}>
          <TextArea
            rows={4}
            value={seat.systemPrompt ?? ""}
            placeholder={agent?.systemPrompt}
            onChange={({ target }) => onChange({ systemPrompt: target.value })}
          />
        </Labelled>
      </Disclosure>
    </fieldset>
  );
}

interface Values {
  name: string;
  goal: string;
  members: Seat[];
}

function change({ id, version }: Crew, { changes, headers }: Attempt<Values>): Promise<Schemas["OneCrew"]> {
  return call(api.PATCH("/api/crews/{id}", { params: { path: { id } }, headers, body: { ...changes, version } }));
}

/** The steps of a member who was taken out go to the first who has a place in it. */
function staffed({ tasks, edges }: Schemas["Graph"], members: Seat[]): Schemas["Graph"] {
  const ids = members.flatMap(({ id }) => id ?? []);
  const kept = (id: string | null): string | null => (id === null || ids.includes(id) ? id : (ids[0] ?? null));
  return { edges, tasks: tasks.map((task) => ({ ...task, assigneeId: kept(task.assigneeId) })) };
}

export function CrewDialog(props: Props): ReactNode {
  const [{ t }, { crew, template, agents, backends, onSaved, onClose }] = [useTranslation(), props];
  const members = crew?.members.map(({ displayName, role, memberModel, systemPrompt }) =>
    [displayName, t(`crews.roles.${role}`), memberModel, systemPrompt].filter(Boolean).join(" · "),
  );
  const workflow = props.workflow ?? template?.workflow;
  const create = ({ values, headers }: Attempt<Values>): Promise<Schemas["OneCrew"]> =>
    call(
      api.POST("/api/crews", { headers, body: { ...values, workflow: workflow && staffed(workflow, values.members) } }),
    );
  const form = useForm({
    draft: `crew/${crew?.id ?? `new/${template?.id ?? ""}`}`,
    saved: {
      name: (crew ?? template)?.name ?? "",
      goal: crew?.goal ?? template?.defaultGoal ?? "",
      members: seatsOf(props),
    },
    version: crew?.version,
    isGone: crew?.isGone,
    save: (attempt) => (crew ? change(crew, attempt) : create(attempt)),
    saveAsNew: create,
    amend: (made, attempt, earlier) => {
      // The members have ids of their own by now, in the order that they were sent.
      const own = (seat: Seat): Seat => ({
        ...seat,
        id: made.crew.members[earlier.members.findIndex(({ key }) => key === seat.key)]?.id,
      });
      return change(made.crew, {
        ...attempt,
        changes: { ...attempt.changes, members: attempt.changes.members?.map(own) },
      });
    },
    onSaved: (result) => (result ? onSaved(result.crew) : onClose()),
    describe: (field) =>
      field === "members"
        ? {
            label: t("crews.fields.members", { size: members?.length ?? 0, most: MAX_MEMBERS }),
            text: members?.join("\n"),
          }
        : { label: t(`crews.fields.${field}`) },
  });
  const [seats, setSeats] = [form.values.members, (members: Seat[]): void => form.set({ members })];
  const add = (): void =>
    setSeats([...seats, { persona: AUTO, role: "executor", key: Math.max(...seats.map(({ key }) => key)) + 1 }]);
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
        <p className="text-muted">{t("crews.fields.members", { size: seats.length, most: MAX_MEMBERS })}</p>
        {seats.map((seat, index) => (
          <SeatFields
            key={seat.key}
            seat={seat}
            number={index + 1}
            agents={agents}
            backends={backends}
            onChange={(change) => setSeats(seats.map((other) => (other === seat ? { ...seat, ...change } : other)))}
            onRemove={seats.length > 1 ? () => setSeats(seats.filter((other) => other !== seat)) : undefined}
          />
        ))}
        <Button icon={Add01Icon} className="justify-self-start" disabled={seats.length >= MAX_MEMBERS} onClick={add}>
          {t("crews.addMember")}
        </Button>
      </div>
      {template?.workflow && (
        <p className="text-muted">{t("crews.withWorkflow", { steps: template.workflow.tasks.length })}</p>
      )}
    </FormDialog>
  );
}
