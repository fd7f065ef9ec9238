import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { BackendSelect } from "~/components/domain/BackendSelect";
import { ModelSelect } from "~/components/domain/ModelSelect";
import { FormDialog } from "~/components/ui/Dialog";
import { Labelled, Select } from "~/components/ui/Fields";
import type { Schemas } from "~/lib/api/client";
import { useForm } from "~/lib/form";
import { EarlierReplays } from "./EarlierReplays";
import type { Run } from "./queries";
import { hasSandbox, startReplay, targetFields, targetOf, useOpenReplay } from "./startReplay";

interface Props {
  run: Run;
  backends: Schemas["Backend"][];
  agents: Schemas["Agent"][];
  onClose: () => void;
}

export function ReplayDialog({ run, backends, agents, onClose }: Props): ReactNode {
  const { t } = useTranslation();
  const openReplay = useOpenReplay();
  const backendWith = (id: string) => backends.find((backend) => backend.id === id);
  const modelsOf = (id: string): string[] => backendWith(id)?.models ?? [];

  const form = useForm({
    draft: `replay/${run.id}`,
    about: run.sessionKey,
    saved: { ...targetOf(run), unrecordedCalls: "stop" as Schemas["UnrecordedCalls"] },
    save: ({ values: { unrecordedCalls, ...target }, headers }) =>
      startReplay(run.id, { ...targetFields(run, target, modelsOf(target.backend)), unrecordedCalls }, headers),
    onSaved: openReplay,
  });
  const { backend, model, agentId, unrecordedCalls } = form.values;

  const chooseAgent = (id: string): void => {
    const hasOwnModel = agents.some((agent) => agent.id === id && agent.model);
    form.set({ agentId: id, ...(hasOwnModel && { model: "" }) });
  };

  const chooseBackend = (id: string): void =>
    form.set({ backend: id, model: "", ...(!hasSandbox(backendWith(id)) && { unrecordedCalls: "stop" }) });

  return (
    <FormDialog label={t("replays.dialog")} action={t("replays.start")} form={form} onClose={onClose}>
      <p className="text-muted">{t("replays.lead")}</p>
      <Labelled label={t("replays.model")}>
        <ModelSelect value={model} models={modelsOf(backend)} onChange={(chosen) => form.set({ model: chosen })} />
      </Labelled>
      <div className="grid grid-cols-2 gap-4">
        <Labelled label={t("replays.agent")}>
          <Select value={agentId} onChange={({ target }) => chooseAgent(target.value)}>
            <option value="">{t("agents.none")}</option>
            {agents.map(({ id, emoji, name }) => (
              <option key={id} value={id}>{`${emoji} ${name}`}</option>
            ))}
          </Select>
        </Labelled>
        {/* An ACP agent runs its own tools, so its calls cannot be answered from the record. */}
        <BackendSelect
          value={backend}
          backends={backends.filter(({ kind }) => kind !== "acp")}
          onChange={chooseBackend}
        />
      </div>
      <Labelled label={t("replays.unrecorded")}>
        <Select {...form.bind("unrecordedCalls")}>
          <option value="stop">{t("replays.unrecordedCalls.stop")}</option>
          <option value="sandbox" disabled={!hasSandbox(backendWith(backend))}>
            {t("replays.unrecordedCalls.sandbox")}
          </option>
        </Select>
      </Labelled>
      {unrecordedCalls === "sandbox" && <p className="text-muted text-xs">{t("replays.sandboxDetail")}</p>}
      <EarlierReplays runId={run.id} agents={agents} />
    </FormDialog>
  );
}
